/// <summary>
/// The marks that say which logical stream the next bytes belong to. They travel in the pipe itself,
/// which keeps them in order with what programs write there.
/// </summary>
static class Marks
{
    /// <summary>The session's unguessable text, which the driver looks for.</summary>
    public static string Key;

    /// <summary>A byte that UTF-8 never uses, the key, and the stream's letter.</summary>
    public static byte[] For(char label) => [0xFF, .. Wire.Utf8.GetBytes(Key), (byte)label];
}

/// <summary>One command's pipes. They are the process's standard handles until it is disposed.</summary>
sealed class Pipes : IDisposable
{
    /// <summary>The label of ordinary output.</summary>
    public const char Plain = '-';

    /// <summary>Bytes in one read of the input: a quarter of what a pipe holds, which keeps garbage small.</summary>
    const int ReadBytes = 16384;

    // A thread keeps the value it was started with, so what it writes after its command is dropped.
    static readonly AsyncLocal<Pipes> current = new();

    readonly FileStream input, output, error;
    readonly Lazy<Task> stopped;
    readonly Encoder[] encoders = [Wire.Utf8.GetEncoder(), Wire.Utf8.GetEncoder()];
    readonly bool terminal;
    readonly Decoder decoder = Wire.Utf8.GetDecoder();
    string unread = "";
    int position;
    bool closed;

    /// <summary>Opens the pipes that the request names. A terminal becomes this process's own only for a script.</summary>
    public Pipes(RunRequest run, bool isScript, CancellationToken stop)
    {
        stopped = new(() => Task.Delay(Timeout.Infinite, stop));
        terminal = run.Terminal;
        try
        {
            input = run.Terminal ? Posix.OpenTerminal(run.Stdin, isScript) : Open(run.Stdin, FileAccess.Read);
            output = run.Terminal ? input : Open(run.Stdout, FileAccess.Write);
            error = Open(run.Stderr, FileAccess.Write) ?? output;
        }
        catch (IOException failure)
        {
            Dispose();
            throw new Refusal($"the command's pipes could not be opened: {failure.Message}");
        }
        StandardHandles.Point(input?.SafeFileHandle, output.SafeFileHandle, error.SafeFileHandle);
        current.Value = this;
    }

    /// <summary>Whether the calling thread's command has a terminal.</summary>
    public static bool IsTerminal => current.Value?.terminal == true;

    /// <summary>Writes for the command that the calling thread belongs to, if it still runs.</summary>
    public static void Write(bool toError, char label, string text)
    {
        if (current.Value is not Pipes pipes || string.IsNullOrEmpty(text)) return;
        lock (pipes)
        {
            if (pipes.closed) return;
            var stream = toError ? pipes.error : pipes.output;
            // An encoder remembers half a surrogate pair, for those who write a character at a time.
            var bytes = new byte[Wire.Utf8.GetByteCount(text) + 4];
            int count = pipes.encoders[toError ? 1 : 0].GetBytes(text, bytes, false);
            // A mark is written alone, as only a short write is never split by another writer's.
            bool marked = !pipes.terminal && label != Plain;
            if (marked) stream.Write(Marks.For(label));
            stream.Write(bytes, 0, count);
            if (marked) stream.Write(Marks.For(Plain));
        }
    }

    /// <summary>Reads the next character, or -1, for the command that the calling thread belongs to.</summary>
    public static int Read(bool consume)
    {
        if (current.Value is not { closed: false, input: not null } pipes) return -1;
        while (pipes.position == pipes.unread.Length)
        {
            if (!pipes.Fill()) return -1;
        }
        return pipes.unread[consume ? pipes.position++ : pipes.position];
    }

    /// <summary>Lets go. Programs that inherited the pipes keep them.</summary>
    public void Dispose()
    {
        StandardHandles.Point(null, null, null);
        lock (this) closed = true;
        input?.Dispose();
        output?.Dispose();
        error?.Dispose();
    }

    bool Fill()
    {
        var bytes = new byte[ReadBytes];
        // A stop abandons the read, which then ends with the pipe.
        var reading = input.ReadAsync(bytes, 0, bytes.Length);
        if (Task.WaitAny(reading, stopped.Value) == 1) throw new PipelineStoppedException();
        var text = new char[Wire.Utf8.GetMaxCharCount(reading.Result)];
        unread = new string(text, 0, decoder.GetChars(bytes, 0, reading.Result, text, 0, reading.Result == 0));
        position = 0;
        return reading.Result > 0 || unread != "";
    }

    static FileStream Open(string path, FileAccess access) =>
        path == "" ? null : new FileStream(path, FileMode.Open, access, FileShare.ReadWrite, 0);
}

/// <summary>Stands in for Console.Out or Console.Error.</summary>
sealed class PipeText(bool toError) : TextWriter
{
    public override Encoding Encoding => Wire.Utf8;
    public override void Write(char value) => Write(value.ToString());
    public override void Write(char[] buffer, int index, int count) => Write(new string(buffer, index, count));
    public override void Write(string value) => Pipes.Write(toError, Pipes.Plain, value);
    public override void WriteLine(string value) => Write(value + NewLine);
}

/// <summary>Stands in for Console.In.</summary>
sealed class PipeInput : TextReader
{
    bool afterReturn;

    public override int Peek() => Pipes.Read(false);
    public override int Read() => Pipes.Read(true);

    /// <summary>Never looks past a carriage return, which would wait for input that may not come.</summary>
    public override string ReadLine()
    {
        var line = new StringBuilder();
        int next = Read();
        if (afterReturn && next == '\n') next = Read();
        for (; next is not (-1 or '\r' or '\n'); next = Read()) line.Append((char)next);
        afterReturn = next == '\r';
        return next == -1 && line.Length == 0 ? null : line.ToString();
    }
}
