/// <summary>
/// Ends a script's pipeline. It goes by the name Out-Default, which makes PowerShell hand a program the
/// standard handles themselves, so that its bytes and prompts pass untouched.
/// </summary>
[Cmdlet(VerbsData.Out, "Default")]
public sealed class Display : OutDefaultCommand
{
    /// <summary>The one that ends the script now running.</summary>
    internal static volatile Display Current;

    bool formatting;

    /// <summary>The value of $? as the script left it, which PowerShell resets once the pipeline is over.</summary>
    internal bool LastSuccess;

    /// <summary>
    /// Shows what the formatter is still holding, which a console loses when a script ends early, and
    /// gives the formatter's error, if any. Nothing is formatted in a pipeline that is being stopped, so
    /// this comes after it.
    /// </summary>
    internal ErrorRecord Finish()
    {
        Session.Current.Host.Interface.ForgetInformation();
        try
        {
            if (formatting) base.EndProcessing();
            return null;
        }
        catch (RuntimeException error)
        {
            return error.ErrorRecord;
        }
        finally
        {
            base.Dispose(true);
        }
    }

    protected override void BeginProcessing() => Current = this;

    protected override void ProcessRecord()
    {
        Session.Current.Host.Interface.ForgetInformation();
        // Starting the formatter costs more than all the rest of a small script, and text needs none.
        if (!formatting && InputObject?.BaseObject is string text && InputObject.TypeNames[0] == "System.String")
        {
            Host.UI.WriteLine(text);
            return;
        }
        if (!formatting) base.BeginProcessing();
        formatting = true;
        base.ProcessRecord();
    }

    protected override void EndProcessing() { }

    // The base class would make the formatter drop what it holds.
    protected override void StopProcessing() { }

    // Unlike EndProcessing, this follows exit, throw and a stop too. Finish does the disposing.
    protected override void Dispose(bool disposing) => LastSuccess = Session.Current.LastSuccess;
}

/// <summary>Starts the pipeline of a script that reads $input, with the lines of its standard input.</summary>
[Cmdlet(VerbsCommunications.Read, "StandardInput")]
public sealed class InputLines : PSCmdlet
{
    protected override void ProcessRecord()
    {
        while (Console.In.ReadLine() is string line) WriteObject(line);
    }
}
