/// <summary>The request cannot be met, nothing of it ran, and the session is as it was.</summary>
sealed class Refusal(string message) : Exception(message);

/// <summary>One message from the driver: an id, a verb, and the verb's own fields.</summary>
sealed class Request(string[] fields)
{
    public readonly string Id = fields[0];
    public readonly string Verb = fields[1];
    public readonly string[] Fields = fields[2..];

    /// <summary>Its callbacks return only when the command can start nothing more.</summary>
    public readonly CancellationTokenSource Stop = new();
}

/// <summary>The fields of a request to run something. An empty one stands for "none". The payload is a script
/// and the programs that it may not call, or a program and its arguments.</summary>
sealed record RunRequest(
    string Mode, bool Terminal, string Mark, string Stdin, string Stdout, string Stderr, string Folder,
    string[] Variables, string[] Payload)
{
    /// <summary>Whether the session goes on while the command runs.</summary>
    public bool Background => Mode == "background";

    /// <summary>Reads the fields.</summary>
    public static RunRequest Parse(string[] fields)
    {
        int words = 8 + int.Parse(fields[7]);
        return new(
            fields[0], fields[1] != "", fields[2], fields[3], fields[4], fields[5], fields[6],
            fields[8..words], fields[words..]);
    }
}

/// <summary>Makes the last reply to a command.</summary>
static class Status
{
    /// <summary>For a command that was stopped before it had a status.</summary>
    public static readonly string[] Stopped = ["stopped"];

    /// <summary>For a command that ran to its end, or to an error that ended it.</summary>
    public static string[] Of(int code, bool lastSuccess, int? nativeCode, string error = null) =>
    [
        "exited", Number(code), lastSuccess ? "1" : "0", nativeCode is int value ? Number(value) : "",
        .. error == null ? Array.Empty<string>() : [error.Replace('\0', '\uFFFD')],
    ];

    // A script may change the culture, and some cultures have a minus sign of their own.
    static string Number(int value) => value.ToString(CultureInfo.InvariantCulture);
}
