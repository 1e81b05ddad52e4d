/// <summary>What processes need on Linux and macOS that .NET does not offer.</summary>
static class Posix
{
    /// <summary>X_OK, and SIGPIPE.</summary>
    const int Executable = 1, BrokenPipe = 13;

    /// <summary>Linux's RLIMIT_LOCKS, and its O_RDWR | O_CLOEXEC and O_NOCTTY.</summary>
    const int FileLocks = 10, ReadWrite = 0x80002, NotControlling = 0x100;

    /// <summary>Held so that they are not collected, which would end them.</summary>
    static PosixSignalRegistration[] registrations;

    /// <summary>Sets how this process takes signals. Programs inherit none of it.</summary>
    public static void HandleSignals()
    {
        // .NET ignores SIGPIPE, and programs would inherit that, so that `yes | head` complains. A handler
        // that does nothing protects this process just as well.
        signal(BrokenPipe, NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "getpid"));
        // Programs share this process's group, so one that runs `kill 0` to end its own children reaches it too.
        PosixSignal[] survived = [PosixSignal.SIGTERM, PosixSignal.SIGINT, PosixSignal.SIGHUP, PosixSignal.SIGQUIT];
        registrations = Array.ConvertAll(survived, name => PosixSignalRegistration.Create(name, each => each.Cancel = true));
    }

    /// <summary>Leads a new OS session. This process does so already, unless a launcher started it.</summary>
    public static void LeadSession() => setsid();

    /// <summary>Marks all that is started from now on, through a limit that Linux inherits but never applies.</summary>
    public static void Mark(string mark)
    {
        var limits = new ulong[2];
        if (mark == "" || getrlimit(FileLocks, limits) != 0) return;
        limits[0] = ulong.Parse(mark);
        setrlimit(FileLocks, limits);
    }

    /// <summary>Finds a program. Left to itself, .NET would look beside PowerShell before the PATH.</summary>
    public static string Find(string name, string folder, string path)
    {
        var files = name.Contains('/') ? [""] : path?.Split(':') ?? [];
        foreach (string file in files.Select(entry => Path.Combine(folder, entry, name)))
        {
            if (access(file, Executable) == 0 && File.Exists(file)) return file;
        }
        throw new Refusal($"{name} was not found{(name.Contains('/') ? "" : " on PATH")}, or may not be run");
    }

    /// <summary>Makes a program lead an OS session of its own, whose terminal is its standard input.</summary>
    public static ProcessStartInfo InOwnSession(ProcessStartInfo program) => new(
        Find("setsid", "/", "/usr/bin:/bin:" + Environment.GetEnvironmentVariable("PATH")),
        ["-c", program.FileName, .. program.ArgumentList]);

    /// <summary>Opens a terminal, perhaps as this process's controlling one.</summary>
    public static FileStream OpenTerminal(string path, bool controlling)
    {
        int descriptor = open(path, controlling ? ReadWrite : ReadWrite | NotControlling);
        if (descriptor < 0) throw new IOException(Marshal.GetLastPInvokeErrorMessage());
        return new FileStream(new Microsoft.Win32.SafeHandles.SafeFileHandle(descriptor, true), FileAccess.ReadWrite, 0);
    }

    /// <summary>Waits until a program has its controlling terminal, before which Ctrl-C would be lost.</summary>
    public static void AwaitTerminal(Process process)
    {
        try
        {
            string stat = $"/proc/{process.Id}/stat";
            while (File.ReadAllText(stat).Split(") ")[^1].Split(' ')[4] == "0" && !process.WaitForExit(1)) { }
        }
        catch (IOException)
        {
            // It has ended already.
        }
    }

    [DllImport("libc")]
    static extern int setsid();

    [DllImport("libc")]
    static extern int access(string path, int mode);

    [DllImport("libc", SetLastError = true)]
    static extern int open(string path, int flags);

    [DllImport("libc")]
    static extern nint signal(int number, nint handler);

    [DllImport("libc")]
    static extern int getrlimit(int resource, [Out] ulong[] limits);

    [DllImport("libc")]
    static extern int setrlimit(int resource, ulong[] limits);
}
