/// <summary>Reads requests, which are a count and then that many fields, each ended by a NUL, and writes replies.</summary>
sealed class Wire(Stream input, Stream output)
{
    /// <summary>UTF-8 with no byte order mark, the encoding of every channel.</summary>
    public static readonly Encoding Utf8 = new UTF8Encoding(false);

    readonly byte[] buffer = new byte[65536];
    int start, end;

    /// <summary>Reads one message, or gives null once the other side has gone.</summary>
    public string[] Read()
    {
        if (ReadField() is not string count) return null;
        var fields = new string[int.Parse(count)];
        for (int index = 0; index < fields.Length; index++)
        {
            if ((fields[index] = ReadField()) == null) return null;
        }
        return fields;
    }

    /// <summary>Sends text as it is, in one piece.</summary>
    public void WriteText(string text)
    {
        lock (output) output.Write(Utf8.GetBytes(text));
    }

    string ReadField()
    {
        using var field = new MemoryStream();
        while (true)
        {
            int stop = Array.IndexOf(buffer, (byte)0, start, end - start);
            field.Write(buffer, start, (stop < 0 ? end : stop) - start);
            start = stop + 1;
            if (stop >= 0) return Utf8.GetString(field.GetBuffer(), 0, (int)field.Length);
            if ((end = input.Read(buffer)) == 0) return null;
        }
    }
}
