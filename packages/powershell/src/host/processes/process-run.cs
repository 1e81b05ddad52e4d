/// <summary>Runs one program. PowerShell's own argument passing and decoding are not involved.</summary>
static class ProcessRun
{
    /// <summary>Starts it, and gives its status or leaves that to a background thread.</summary>
    public static string[] Run(Session session, Request request, RunRequest run)
    {
        Process process;
        // A stop is confirmed only when the program has either started or never will.
        using (request.Stop.Token.Register(() => { lock (request) { } }))
        {
            lock (request)
            {
                if (request.Stop.IsCancellationRequested) return Status.Stopped;
                string folder = session.FindFolder(run.Folder);
                using var variables = Variables.Override(run.Variables);
                using var pipes = new Pipes(run, false, default);
                var program = Plan(run.Payload, folder);
                process = Start(run.Terminal ? Posix.InOwnSession(program) : program, folder);
            }
        }
        if (run.Terminal) Posix.AwaitTerminal(process);
        return Server.Await(request, run, process, () => Finish(process));
    }

    /// <summary>Starts a program, which inherits the standard handles and the environment as they are now.</summary>
    static Process Start(ProcessStartInfo program, string folder)
    {
        program.WorkingDirectory = folder;
        try
        {
            return Process.Start(program);
        }
        catch (Win32Exception error)
        {
            throw new Refusal($"{program.FileName}: {new Win32Exception(error.NativeErrorCode).Message}");
        }
    }

    // On Windows the words are a file and its command line, as the driver has planned them.
    static ProcessStartInfo Plan(string[] words, string folder) => OperatingSystem.IsWindows()
        ? Windows.AdjustModulePath(new(words[0], words[1]))
        : new(Posix.Find(words[0], folder, Environment.GetEnvironmentVariable("PATH")), words[1..]);

    static string[] Finish(Process process)
    {
        using (process)
        {
            process.WaitForExit();
            return Status.Of(process.ExitCode, process.ExitCode == 0, process.ExitCode);
        }
    }
}
