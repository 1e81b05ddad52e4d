/// <summary>Runs one script at the top level of the session, as a console runs what is typed.</summary>
sealed class ScriptRun(Session session, Request request, Order order)
{
    /// <summary>The variable in which PowerShell leaves a program's exit code.</summary>
    const string LastExitCode = "global:LASTEXITCODE";

    static readonly Command display = Pipelines.Cmdlet("Out-Default", typeof(Display));
    static readonly Command inputLines = Pipelines.Cmdlet("Read-StandardInput", typeof(InputLines));

    /// <summary>Runs it, and words its status.</summary>
    public string[] Run()
    {
        using var variables = Variables.Override(order.Variables);
        using var folder = session.Visit(order.Folder);
        using var pipes = new Pipes(order, request.Stop.Token);
        using var interruption = order.Terminal ? TakeKeys() : null;
        using var guard = order.Words[1] == "" ? null : ProgramGuard.Raise(session, order.Words[1]);
        // Setting Console.InputEncoding replaces the reader with one tied to that command's pipe.
        Console.SetIn(new PipeInput());
        session.Host.ExitCode = null;
        // Each exit code is a new object, which tells this command's from an equal, earlier one.
        object earlier = session.State.PSVariable.GetValue(LastExitCode);
        ErrorRecord failure = Invoke(order.Words[0]);
        ErrorRecord formatting = Display.Current?.Finish();
        failure ??= formatting;
        object latest = session.State.PSVariable.GetValue(LastExitCode);
        int? native = ReferenceEquals(earlier, latest) ? null : latest as int?;
        bool lastSuccess = Display.Current?.LastSuccess == true;
        if (request.Stop.IsCancellationRequested) return Status.Stopped;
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
            bool fed = order.Stdin != "" && ReadsInput(text);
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
