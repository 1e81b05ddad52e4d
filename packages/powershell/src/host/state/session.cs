/// <summary>Runs an action when it is disposed.</summary>
sealed class Undo(Action action) : IDisposable
{
    public void Dispose() => action();
}

/// <summary>The runspace that holds the user's state. Only the worker thread may touch it.</summary>
sealed class Session
{
    /// <summary>The process's one session.</summary>
    public static Session Current { get; private set; }

    public readonly SessionHost Host = new();
    public readonly Runspace Runspace;
    public readonly SessionState State;

    /// <summary>What a new session has, which a copy need not be sent.</summary>
    public readonly Dictionary<string, string> Stock;

    // Its assembly is not among those that Add-Type compiles against.
    static readonly Lazy<Type> setLocation = new(() =>
        Type.GetType("Microsoft.PowerShell.Commands.SetLocationCommand, Microsoft.PowerShell.Commands.Management"));

    // Held here because Remove-Variable can take it out of the session.
    readonly PSVariable lastSuccess;

    /// <summary>Opens the runspace, in the process's folder.</summary>
    public Session()
    {
        Current = this;
        // This is also how PowerShell decodes a program's output, and the console's code page on Windows.
        Console.OutputEncoding = Wire.Utf8;
        Console.SetOut(new PipeText(false));
        Console.SetError(new PipeText(true));
        var runspace = RunspaceFactory.CreateRunspace(Host, InitialSessionState.CreateDefault2());
        runspace.ThreadOptions = PSThreadOptions.UseCurrentThread;
        runspace.Open();
        Runspace.DefaultRunspace = Runspace = runspace;
        State = ((EngineIntrinsics)runspace.SessionStateProxy.GetVariable("ExecutionContext")).SessionState;
        lastSuccess = State.PSVariable.Get("?");
        // PowerShell would fall back to another folder without a word.
        if (Folder != Environment.CurrentDirectory) ChangeFolder(Environment.CurrentDirectory);
        if (OperatingSystem.IsWindows()) State.InvokeCommand.PostCommandLookupAction += Windows.RefuseUncFolder;
        Stock = Snapshot.Describe(this);
    }

    /// <summary>The folder in which programs start, even while the location is on another provider.</summary>
    public string Folder => State.Path.CurrentFileSystemLocation.ProviderPath;

    /// <summary>The value of $?.</summary>
    public bool LastSuccess => (bool)lastSuccess.Value;

    /// <summary>Moves to a location on any provider. Only the cmdlet can take a path literally.</summary>
    public static void SetLocation(string path) => Pipelines.Run(default, Pipelines.Cmdlet(
        "Set-Location", setLocation.Value, ("LiteralPath", path), ("ErrorAction", ActionPreference.Stop)));

    /// <summary>Makes a path absolute, taking it literally. An empty one is the current folder.</summary>
    public string FindFolder(string path)
    {
        string folder = path == "" ? Folder : Path.TrimEndingDirectorySeparator(Path.GetFullPath(path, Folder));
        return Directory.Exists(folder) ? folder : throw new Refusal($"there is no folder {folder}");
    }

    /// <summary>Moves the session to a folder that exists.</summary>
    public void ChangeFolder(string folder)
    {
        if (!OperatingSystem.IsWindows() && folder.Contains('\\'))
        {
            throw new Refusal($"PowerShell cannot enter {folder}, as it takes a backslash for a separator");
        }
        try
        {
            SetLocation(folder);
        }
        catch (RuntimeException error)
        {
            // A LocationChangedAction fails only after the move.
            if (Folder != folder) throw new Refusal(error.Message);
        }
    }

    /// <summary>Moves the session to a folder in which it has been, even if that has been deleted since.</summary>
    public void ReturnToFolder(string folder)
    {
        if (Directory.Exists(folder))
        {
            ChangeFolder(folder);
            return;
        }
        // PowerShell can stay in a deleted folder, but has no command to enter one.
        string root = Path.GetPathRoot(folder);
        ChangeFolder(root);
        State.Drive.Current.CurrentLocation = folder[root.Length..];
        State.PSVariable.Set("global:PWD", State.Path.CurrentLocation);
    }

    /// <summary>Moves the session to a folder, unless it is empty, until the result is disposed.</summary>
    public IDisposable Visit(string path)
    {
        if (path == "") return null;
        string folder = Folder, location = State.Path.CurrentLocation.Path;
        ChangeFolder(FindFolder(path));
        return new Undo(() =>
        {
            bool isFileSystem = location == folder;
            ReturnToFolder(folder);
            if (!isFileSystem && Directory.Exists(folder)) SetLocation(location);
        });
    }
}
