/// <summary>Keeps a script from calling a program that would get a template's value unescaped.</summary>
static class ProgramGuard
{
    const string Refusal =
        "throw '{0} was not run, because PowerShell would pass it one of this template''s values unescaped. "
        + "Run it as a ProcessCommand, or in a script without that value.'";

    /// <summary>Makes each call of such a program a terminating error, until the result is disposed.</summary>
    /// <param name="barred">The kinds of program, between spaces: cmd, batch or any.</param>
    public static IDisposable Raise(Session session, string barred)
    {
        string[] kinds = barred.Split(' ');
        void Refuse(object sender, CommandLookupEventArgs lookup)
        {
            var command = (lookup.Command as AliasInfo)?.ResolvedCommand ?? lookup.Command;
            if (command is not ApplicationInfo program) return;
            string style = session.State.PSVariable.GetValue("PSNativeCommandArgumentPassing")?.ToString();
            string kind = KindOf(program, style);
            if (kind != null && (kinds.Contains(kind) || kinds.Contains("any")))
            {
                string name = kind == "batch" ? "A batch file" : CodeGeneration.EscapeSingleQuotedStringContent(program.Name);
                lookup.CommandScriptBlock = ScriptBlock.Create(string.Format(Refusal, name));
            }
        }
        session.State.InvokeCommand.PostCommandLookupAction += Refuse;
        return new Undo(() => session.State.InvokeCommand.PostCommandLookupAction -= Refuse);
    }

    /// <summary>Gives a program's kind, or null if PowerShell escapes its arguments.</summary>
    static string KindOf(ApplicationInfo program, string style)
    {
        string name = Path.GetFileNameWithoutExtension(program.Path).ToLowerInvariant();
        string extension = program.Extension.ToLowerInvariant();
        // cmd.exe undoes no escapes, so no style of passing makes these safe.
        if (OperatingSystem.IsWindows() && name == "cmd") return "cmd";
        if (OperatingSystem.IsWindows() && extension is ".cmd" or ".bat") return "batch";
        bool listed = name is "cmd" or "cscript" or "wscript" or "find" or "sqlcmd"
            || extension is ".cmd" or ".bat" or ".js" or ".vbs" or ".wsf";
        return style == "Standard" || (style == "Windows" && !listed) ? null : "any";
    }
}
