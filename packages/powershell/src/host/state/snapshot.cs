/// <summary>
/// Lists what a session has and a new one lacks, and gives that to another. Each definition is a kind, a
/// name and a text. Users store them in checkpoints, so the meaning of a kind never changes.
/// </summary>
static class Snapshot
{
    /// <summary>Variables that PowerShell sets by itself, and which mean nothing in another process.</summary>
    static readonly HashSet<string> Automatic = new(StringComparer.OrdinalIgnoreCase)
    {
        "?", "^", "$", "_", "args", "input", "null", "MyInvocation", "PSBoundParameters", "PSCmdlet", "PSCommandPath",
        "PSScriptRoot", "PWD", "StackTrace", "OutputEncoding", "foreach", "switch",
    };

    /// <summary>Describes each variable, function, alias and drive by its path, for comparing with later.</summary>
    public static Dictionary<string, string> Describe(Session session)
    {
        var paths = new Dictionary<string, string>(StringComparer.OrdinalIgnoreCase);
        foreach (object item in Items(session)) paths[PathOf(item)] = (item as CommandInfo)?.Definition;
        return paths;
    }

    /// <summary>Lists the definitions, three fields each.</summary>
    public static IEnumerable<string> Capture(Session session)
    {
        var modules = Pipelines.Run(default, Pipelines.Cmdlet("Get-Module", typeof(GetModuleCommand)))
            .Select(module => (PSModuleInfo)module.BaseObject).Where(module => File.Exists(module.Path)).ToList();
        var entries = modules.Select(module => new[] { "module", "", Manifest(module) }).ToList();
        var items = Items(session).ToList();
        var present = items.Select(PathOf).ToHashSet(StringComparer.OrdinalIgnoreCase);
        entries.AddRange(session.Stock.Where(stock => stock.Value != null && !present.Contains(stock.Key))
            .Select(stock => new[] { "removed", stock.Key, "" }));
        foreach (object item in items)
        {
            if (item is CommandInfo { Module: { } owner } && modules.Exists(module => module.Name == owner.Name)) continue;
            bool isStock = session.Stock.TryGetValue(PathOf(item), out string definition);
            string[] entry = item switch
            {
                CommandInfo command when isStock && command.Definition == definition => null,
                FunctionInfo function => [IsFilter(function) ? "filter" : "function", function.Name, function.Definition],
                AliasInfo alias => ["alias", alias.Name, alias.Definition],
                PSVariable variable when Automatic.Contains(variable.Name) || (isStock && IsFixed(variable)) => null,
                PSVariable variable when Values.Unwrap(variable.Value) is ScriptBlock block => ["block", variable.Name, block.ToString()],
                PSVariable variable => ["variable", variable.Name, Values.Write(variable.Value)],
                // A drive of Windows' own, whose root is its name, appears by itself.
                PSDriveInfo drive when !isStock && !drive.Root.StartsWith(drive.Name + ":") =>
                    ["drive", drive.Name, $"{drive.Provider.Name}::{drive.Root}"],
                _ => null,
            };
            if (entry == null) continue;
            entries.Add(entry);
            if (item is PSVariable { Options: not ScopedItemOptions.None } restricted && !isStock)
            {
                entries.Add(["options", restricted.Name, restricted.Options.ToString()]);
            }
        }
        if (Options.GetStrictMode(session) is Version strict) entries.Add(["strict", "", strict.ToString()]);
        entries.AddRange(session.State.Path.LocationStack(null).Reverse().Select(pushed => new[] { "pushed", "", pushed.Path }));
        var location = session.State.Path.CurrentLocation;
        if (location.Path != session.Folder) entries.Add(["location", session.Folder, location.Path]);
        return entries.SelectMany(entry => entry).Select(text => Convert.ToBase64String(MemoryMarshal.AsBytes(text.AsSpan())));
    }

    /// <summary>Gives a new session a folder, a whole environment and definitions.</summary>
    public static void Restore(Session session, string folder, string[] environment, string[] fields)
    {
        // A module may need the environment as it is imported, and may also change it.
        Variables.Replace(environment);
        session.ReturnToFolder(folder);
        var texts = fields.Select(field => new string(MemoryMarshal.Cast<byte, char>(Convert.FromBase64String(field))));
        foreach (string[] entry in texts.Chunk(3))
        {
            try
            {
                Define(session, entry[0], entry[1], entry[2], folder);
            }
            catch (Exception error)
            {
                // Other messages may quote the text, which may be confidential.
                string reason = entry[0] is "module" or "location" ? error.Message : error.GetType().Name;
                throw new Refusal($"{$"the {entry[0]} {entry[1]}".Trim()} could not be restored: {reason}");
            }
        }
        Variables.Replace(environment);
    }

    static void Define(Session session, string kind, string name, string text, string folder)
    {
        var state = session.State;
        switch (kind)
        {
            case "module":
                Pipelines.Run(default, Pipelines.Cmdlet(
                    "Import-Module", typeof(ImportModuleCommand), ("Name", text), ("ErrorAction", ActionPreference.Stop)));
                break;
            case "removed":
                if (state.InvokeProvider.Item.Exists(name, true, true)) state.InvokeProvider.Item.Remove([name], false, true, true);
                break;
            case "function" or "filter":
                var script = Parser.ParseInput($"{kind} f {{{text}}}", out _, out _);
                var body = ((FunctionDefinitionAst)script.EndBlock.Statements[0]).Body.GetScriptBlock();
                state.InvokeProvider.Item.Set(["Function:" + name], body, true, true);
                break;
            case "alias":
                state.InvokeProvider.Item.Set(["Alias:" + name], text, true, true);
                break;
            case "block":
                state.PSVariable.Set(new PSVariable(name, ScriptBlock.Create(text)));
                break;
            case "variable":
                // A name may hold a colon, which only a PSVariable takes literally.
                object value = Values.Read(text);
                if (name.Contains(':') || state.PSVariable.Get(name) is not PSVariable stock) state.PSVariable.Set(new PSVariable(name, value));
                else if (!IsFixed(stock)) stock.Value = value;
                break;
            case "options":
                // A variable can become constant only as it is made.
                var made = Items(session).OfType<PSVariable>().First(variable => variable.Name == name);
                if (IsFixed(made)) break;
                state.PSVariable.Remove(made);
                state.PSVariable.Set(new PSVariable(name, made.Value, Enum.Parse<ScopedItemOptions>(text)));
                break;
            case "strict":
                Options.SetStrictMode(session, Version.Parse(text));
                break;
            case "drive" when !state.Drive.GetAll().Any(drive => drive.Name == name):
                string[] parts = text.Split("::", 2);
                state.Drive.New(new PSDriveInfo(name, state.Provider.GetOne(parts[0]), parts[1], "", null), "global");
                break;
            case "pushed":
                Push(session, text);
                session.ReturnToFolder(folder);
                break;
            // The name is the folder at the time. Where another has been asked for, that wins.
            case "location" when name == folder:
                Session.SetLocation(text);
                break;
        }
    }

    static void Push(Session session, string location)
    {
        try
        {
            if (Directory.Exists(Path.GetPathRoot(location))) session.ReturnToFolder(location);
            else Session.SetLocation(location);
            session.State.Path.PushCurrentLocation(null);
        }
        catch (Exception error) when (error is RuntimeException or Refusal)
        {
            // Pop-Location could not have gone there either, as on a drive that has been removed.
        }
    }

    static IEnumerable<object> Items(Session session) => session.State.InvokeProvider.ChildItem
        .Get(["Variable:", "Function:", "Alias:"], false, true, true).Select(item => item.BaseObject)
        .Concat(session.State.Drive.GetAll());

    static string PathOf(object item) => item switch
    {
        AliasInfo alias => "Alias:" + alias.Name,
        CommandInfo function => "Function:" + function.Name,
        PSVariable variable => "Variable:" + variable.Name,
        _ => ((PSDriveInfo)item).Name + ":",
    };

    // A restored filter is listed as a function, but its body is still a process block with no name.
    static bool IsFilter(FunctionInfo function) =>
        function is FilterInfo || function.ScriptBlock.Ast is ScriptBlockAst { ProcessBlock.Unnamed: true };

    static bool IsFixed(PSVariable variable) =>
        (variable.Options & (ScopedItemOptions.Constant | ScopedItemOptions.ReadOnly)) != 0;

    // A module's path is that of its code, but only its manifest says what it needs and exports. One that
    // comes with PowerShell goes by its name, since the next PowerShell may be installed elsewhere.
    static string Manifest(PSModuleInfo module)
    {
        string home = Path.GetDirectoryName(typeof(PSObject).Assembly.Location);
        if (module.Path.StartsWith(home + Path.DirectorySeparatorChar)) return module.Name;
        return Path.Combine(module.ModuleBase, module.Name + ".psd1") is var file && File.Exists(file) ? file : module.Path;
    }
}
