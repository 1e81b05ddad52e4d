/// <summary>The process's environment. A change is NAME=value, or NAME alone for a removal.</summary>
static class Variables
{
    /// <summary>Lists every variable.</summary>
    public static string[] All()
    {
        var all = new List<string>();
        foreach (DictionaryEntry entry in Environment.GetEnvironmentVariables()) all.Add($"{entry.Key}={entry.Value}");
        return all.ToArray();
    }

    /// <summary>Gives the changes that would bring the named variables back to what they are now.</summary>
    static string[] Current(string[] changes) => Array.ConvertAll(changes, change =>
    {
        string name = change.Split('=', 2)[0];
        return Environment.GetEnvironmentVariable(name) is string value ? $"{name}={value}" : name;
    });

    /// <summary>Makes changes that the user asked for: all of them exactly, or none.</summary>
    public static void Change(params string[] changes)
    {
        if (Environment.Version.Major < 9 && changes.Except(Current(changes)).FirstOrDefault(IsEmpty) is string change)
        {
            throw new Refusal($"{change[..^1]} cannot be empty, as PowerShell before 7.5 would remove it");
        }
        Apply(changes);
    }

    /// <summary>Makes changes that last until the result is disposed.</summary>
    public static IDisposable Override(string[] changes)
    {
        string[] before = Current(changes);
        Change(changes);
        return new Undo(() => Apply(before));
    }

    /// <summary>Makes these the only variables.</summary>
    public static void Replace(string[] wanted)
    {
        Apply(All().Except(wanted).Select(variable => variable.Split('=', 2)[0]));
        Apply(wanted.Except(All()));
    }

    /// <summary>Makes changes, as far as .NET can.</summary>
    public static void Apply(IEnumerable<string> changes)
    {
        foreach (string[] parts in changes.Select(change => change.Split('=', 2)))
        {
            // Before .NET 9, setting an empty variable to what it is would remove it.
            string value = parts.Length == 2 ? parts[1] : null;
            if (Environment.GetEnvironmentVariable(parts[0]) != value) Environment.SetEnvironmentVariable(parts[0], value);
        }
    }

    static bool IsEmpty(string change) => change.IndexOf('=') == change.Length - 1;
}
