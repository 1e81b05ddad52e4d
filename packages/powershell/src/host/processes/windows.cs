/// <summary>What processes need on Windows.</summary>
static class Windows
{
    static Process trialChild;

    /// <summary>Starts a child that waits, so that the driver can see whether children stay in the Job Object.</summary>
    public static void StartTrialChild() => trialChild = Process.Start(
        new ProcessStartInfo(Path.Combine(Environment.SystemDirectory, "cmd.exe"), "/d /q /c set /p line=")
        {
            RedirectStandardInput = true,
        });

    /// <summary>Lets that child end.</summary>
    public static void EndTrialChild()
    {
        using var child = trialChild;
        child.StandardInput.Close();
        child.WaitForExit();
    }

    /// <summary>
    /// Gives Windows PowerShell the module path that PowerShell 7 gives it in a script. With 7's own folders
    /// there, it would load their modules, which it cannot run.
    /// </summary>
    public static ProcessStartInfo AdjustModulePath(ProcessStartInfo program)
    {
        if (Path.GetFileName(program.FileName).ToLowerInvariant() is "powershell.exe" or "powershell_ise.exe")
        {
            program.Environment["PSModulePath"] = (string)typeof(ModuleIntrinsics)
                .GetMethod("GetWindowsPowerShellModulePath", BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);
        }
        return program;
    }

    /// <summary>Keeps a script from starting cmd.exe in a UNC folder, which it would leave for the Windows folder.</summary>
    public static void RefuseUncFolder(object sender, CommandLookupEventArgs lookup)
    {
        if (((lookup.Command as AliasInfo)?.ResolvedCommand ?? lookup.Command) is ApplicationInfo program
            && (program.Extension.ToLowerInvariant() is ".cmd" or ".bat" || program.Name.ToLowerInvariant() == "cmd.exe")
            && Session.Current.Folder.StartsWith(@"\\"))
        {
            lookup.CommandScriptBlock = ScriptBlock.Create(
                "throw 'A batch file or cmd.exe was not run, because cmd.exe leaves a UNC folder for the Windows folder. "
                + "Map a drive, or change the location first.'");
        }
    }
}
