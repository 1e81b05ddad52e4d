/// <summary>Runs one script at the top level of the session, as a console runs what is typed.</summary>
sealed class ScriptRun(Session session, Request request, RunRequest run)
{
    /// <summary>The variable in which PowerShell leaves a program's exit code.</summary>
    const string LastExitCode = "global:LASTEXITCODE";

    /// <summary>The code of a script that Ctrl-C stopped: 128 + SIGINT, as for a program.</summary>
    const int Interrupted = 130;

    static readonly Command display = Pipelines.Cmdlet("Out-Default", typeof(Display));
    static readonly Command inputLines = Pipelines.Cmdlet("Read-StandardInput", typeof(InputLines));

    volatile bool interrupted;

    /// <summary>Runs it, and gives its status.</summary>
    public string[] Run()
    {
        using var variables = Variables.Override(run.Variables);
        using var folder = session.Visit(run.Folder);
        using var options = run.Mode == "guarded" ? Options.Preserve(session) : null;
        using var pipes = new Pipes(run, true, request.Stop.Token);
        using var interruption = run.Terminal ? TakeKeys() : null;
        using var guard = run.Payload[1] == "" ? null : ProgramGuard.Raise(session, run.Payload[1]);
        // Setting Console.InputEncoding replaces the reader with one tied to that command's pipe.
        Console.SetIn(new PipeInput());
        session.Host.ExitCode = null;
        // Each exit code is a new object, which tells this command's from an equal, earlier one.
        object earlier = session.State.PSVariable.GetValue(LastExitCode);
        ErrorRecord failure = Invoke(run.Payload[0]);
        ErrorRecord formatting = Display.Current?.Finish();
        failure ??= formatting;
        object latest = session.State.PSVariable.GetValue(LastExitCode);
        int? native = ReferenceEquals(earlier, latest) ? null : latest as int?;
        bool lastSuccess = Display.Current?.LastSuccess == true;
        if (request.Stop.IsCancellationRequested) return interrupted ? Status.Of(Interrupted, false, null) : Status.Stopped;
        if (failure != null)
        {
            Show(failure);
            return Status.Of(1, false, native, failure.ToString());
        }
        int code = session.Host.ExitCode ?? (lastSuccess ? 0 : native is null or 0 ? 1 : native.Value);
        return Status.Of(code, lastSuccess, native);
    }

    IDisposable TakeKeys()
    {
        var interruption = PosixSignalRegistration.Create(PosixSignal.SIGINT, signal =>
        {
            signal.Cancel = true;
            interrupted = true;
            request.Stop.Cancel();
        });
        Server.Tell(request, "started");
        return interruption;
    }

    static bool ReadsInput(string text)
    {
        var script = Parser.ParseInput(text, out _, out _);
        return script.ProcessBlock != null || script.Find(
            node => node is VariableExpressionAst { VariablePath.UserPath: var name }
                && name.Equals("input", StringComparison.OrdinalIgnoreCase),
            false) != null;
    }

    ErrorRecord Invoke(string text)
    {
        var script = new Command(text, true, false);
        script.MergeMyResults(PipelineResultTypes.Error, PipelineResultTypes.Output);
        Display.Current = null;
        try
        {
            bool fed = run.Stdin != "" && ReadsInput(text);
            Pipelines.Run(request.Stop.Token, fed ? [inputLines, script, display] : [script, display]);
            return null;
        }
        catch (Exception error)
        {
            return (error as IContainsErrorRecord)?.ErrorRecord ?? new(error, null, ErrorCategory.NotSpecified, null);
        }
    }

    void Show(ErrorRecord failure)
    {
        Display.Current = null;
        string text = session.Host.Interface.Collect(() =>
        {
            Pipelines.Run(default, Pipelines.Cmdlet("Out-Default", typeof(Display), ("InputObject", failure)));
            Display.Current.Finish();
        }).Trim();
        // PowerShell's own view shows nothing for an error at the very end of a script.
        session.Host.UI.WriteErrorLine(text == "" ? failure.ToString() : text);
    }
}
