/// <summary>PowerShell's counterparts of a shell's options: the preference variables, and strict mode.</summary>
static class Options
{
    const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;

    /// <summary>Notes the options, and puts them back when the result is disposed.</summary>
    public static IDisposable Preserve(Session session)
    {
        Version strict = GetStrictMode(session);
        var preferences = session.Stock.Keys.Where(path => path.StartsWith("Variable:") && path.EndsWith("Preference"))
            .Select(path => session.State.PSVariable.Get(path["Variable:".Length..])).OfType<PSVariable>()
            .Select(variable => (variable, variable.Value, variable.Options)).ToList();
        return new Undo(() =>
        {
            SetStrictMode(session, strict);
            foreach (var (variable, value, options) in preferences)
            {
                // The script may have made it read-only, which no public member can undo.
                if (variable.Options != options) typeof(PSVariable).GetMethod("SetOptions", Internal).Invoke(variable, [options, true]);
                if (!Equals(variable.Value, value)) variable.Value = value;
            }
        });
    }

    /// <summary>The version given to Set-StrictMode, or null if it was never called.</summary>
    public static Version GetStrictMode(Session session) => (Version)StrictMode(session, out object scope).GetValue(scope);

    /// <summary>Sets strict mode for the whole session.</summary>
    public static void SetStrictMode(Session session, Version version) =>
        StrictMode(session, out object scope).SetValue(scope, version);

    // PowerShell has no public way to read it.
    static PropertyInfo StrictMode(Session session, out object scope)
    {
        object state = typeof(SessionState).GetProperty("Internal", Internal).GetValue(session.State);
        scope = state.GetType().GetProperty("GlobalScope", Internal).GetValue(state);
        return scope.GetType().GetProperty("StrictModeVersion", Internal);
    }
}
