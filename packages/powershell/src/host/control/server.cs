/// <summary>
/// Serves the driver's requests. It is compiled code outside the session's runspace, so no variable,
/// function or preference that a script sets can reach it.
/// </summary>
public static class Server
{
    /// <summary>Bytes of stack for scripts: what PowerShell gives its own pipeline threads.</summary>
    const int StackBytes = 10_000_000;

    static readonly ConcurrentDictionary<string, Request> pending = new();
    static readonly BlockingCollection<Request> queue = new();
    static Wire wire;
    static Session session;

    /// <summary>Serves until the driver closes its end, and then ends the process.</summary>
    public static void Run()
    {
        wire = StandardHandles.TakeControl();
        if (!OperatingSystem.IsWindows())
        {
            Posix.LeadSession();
            Posix.HandleSignals();
        }
        var worker = new Thread(Work, StackBytes) { IsBackground = true };
        // Scripts that use COM expect the apartment that the console gives them.
        if (OperatingSystem.IsWindows()) worker.SetApartmentState(ApartmentState.STA);
        worker.Start();
        while (wire.Read() is string[] fields)
        {
            var request = new Request(fields);
            pending[request.Id] = request;
            if (request.Verb == "stop") Task.Run(() => Answer(request));
            else queue.Add(request);
        }
        Environment.Exit(0);
    }

    /// <summary>Sends a reply that is not the request's last.</summary>
    internal static void Tell(Request request, params string[] fields) =>
        wire.WriteText($"{Marks.Key}[{request.Id}:{string.Join('\0', fields)}]{Marks.Key}");

    /// <summary>Sends the last reply, which `finish` waits for, on another thread for a background job.</summary>
    internal static string[] Await(Request request, RunRequest run, Process child, Func<string[]> finish)
    {
        if (run.Background || run.Terminal) Tell(request, "started", child.Id.ToString());
        if (!run.Background) return finish();
        new Thread(() => Conclude(request, finish)) { IsBackground = true }.Start();
        return null;
    }

    static void Work()
    {
        foreach (var request in queue.GetConsumingEnumerable()) Answer(request);
    }

    static void Answer(Request request) => Conclude(request, () => Perform(request));

    static void Conclude(Request request, Func<string[]> work)
    {
        string[] reply;
        try
        {
            if ((reply = work()) == null) return;
        }
        catch (Refusal refusal)
        {
            reply = ["refused", refusal.Message];
        }
        catch (Exception error)
        {
            reply = ["failed", error.Message];
        }
        pending.TryRemove(request.Id, out _);
        Tell(request, reply);
    }

    static string[] Perform(Request request)
    {
        string[] fields = request.Fields;
        switch (request.Verb)
        {
            case "script" or "process":
                var run = RunRequest.Parse(fields);
                Posix.Mark(run.Mark);
                return request.Verb == "process"
                    ? ProcessRun.Run(session, request, run)
                    : new ScriptRun(session, request, run).Run();
            case "open":
                Marks.Key = fields[0];
                Variables.Apply(fields[1..]);
                session = new Session();
                return ["ok", $"host-{PSVersionInfo.PSVersion}.dll", Environment.ProcessId.ToString()];
            case "startTrialChild":
                Windows.StartTrialChild();
                break;
            case "endTrialChild":
                Windows.EndTrialChild();
                break;
            case "getDefinitions":
                return ["ok", .. Snapshot.Capture(session)];
            case "restore":
                int definitions = 2 + int.Parse(fields[1]);
                Snapshot.Restore(session, fields[0], fields[2..definitions], fields[definitions..]);
                break;
            case "stop":
                if (pending.TryGetValue(fields[0], out var target)) target.Stop.Cancel();
                break;
            case "chdir":
                session.ChangeFolder(session.FindFolder(fields[0]));
                break;
            case "getCwd":
                return ["ok", session.Folder];
            case "setEnv":
                Variables.Change(fields);
                break;
            case "getEnv":
                return Environment.GetEnvironmentVariable(fields[0]) is string value ? ["ok", value] : ["ok"];
            case "context":
                using (Variables.Override(fields[1..])) return ["ok", session.FindFolder(fields[0]), .. Variables.All()];
            case "getEnvironment":
                return ["ok", .. Variables.All()];
        }
        return ["ok"];
    }
}
