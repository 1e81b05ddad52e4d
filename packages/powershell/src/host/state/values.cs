/// <summary>Carries a variable's value to another process, as PowerShell's own jobs do.</summary>
static class Values
{
    /// <summary>Levels kept of plain data: as many as PowerShell can read back.</summary>
    const int DataDepth = 24;

    /// <summary>Levels kept of a .NET object, whose properties may lead on for ever. Start-Job keeps as many.</summary>
    const int ObjectDepth = 1;

    /// <summary>Gives the object inside PowerShell's wrapper.</summary>
    public static object Unwrap(object value) => value is PSObject wrapper ? wrapper.BaseObject : value;

    /// <summary>Serializes a value. A lazy sequence becomes null, as reading it would use it up, or never end.</summary>
    public static string Write(object value) => IsLazy(Unwrap(value))
        ? PSSerializer.Serialize(null)
        : PSSerializer.Serialize(value, IsData(value, NoneSeen()) ? DataDepth : ObjectDepth);

    /// <summary>Reads a value back.</summary>
    public static object Read(string text) => Revive(PSSerializer.Deserialize(text), NoneSeen());

    static bool IsLazy(object value) => value is IEnumerator
        || (value is IEnumerable and not (string or ICollection or System.Xml.XmlNode)
            && !value.GetType().GetProperties().Any(property => property.Name == "Count"));

    static HashSet<object> NoneSeen() => new(ReferenceEqualityComparer.Instance);

    static bool IsData(object value, HashSet<object> seen) => Unwrap(value) switch
    {
        null or IConvertible => true,
        _ when !seen.Add(value) => true,
        IDictionary table => table.Values.Cast<object>().All(item => IsData(item, seen)),
        IList list => list.Cast<object>().All(item => IsData(item, seen)),
        PSCustomObject => PSObject.AsPSObject(value).Properties.All(item => item is PSNoteProperty && IsData(item.Value, seen)),
        _ => false,
    };

    // An array comes back as a list, whose Length would be that of each of its items, and an enum as a number.
    static object Revive(object value, HashSet<object> seen)
    {
        if (value is not PSObject wrapper) return value;
        if (wrapper.TypeNames.Contains("Deserialized.System.Enum")
            && LanguagePrimitives.TryConvertTo(wrapper.TypeNames[0]["Deserialized.".Length..], out Type type))
        {
            return Enum.ToObject(type, wrapper.BaseObject);
        }
        if (seen.Add(value))
        {
            switch (wrapper.BaseObject)
            {
                case ArrayList list:
                    for (int index = 0; index < list.Count; index++) list[index] = Revive(list[index], seen);
                    break;
                case IDictionary table:
                    foreach (object key in table.Keys.Cast<object>().ToArray()) table[key] = Revive(table[key], seen);
                    break;
                case PSCustomObject:
                    foreach (var item in wrapper.Properties.OfType<PSNoteProperty>()) item.Value = Revive(item.Value, seen);
                    break;
            }
        }
        return wrapper.BaseObject is ArrayList items && wrapper.TypeNames[0].EndsWith("[]") ? items.ToArray() : value;
    }
}
