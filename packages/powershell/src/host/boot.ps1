# Loads the host, compiling it first unless an assembly for this very PowerShell is at hand.
if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    Write-Error 'PowerShell is in a constrained language mode, as AppLocker or App Control can enforce, and may not load code'
    exit 1
}
$ErrorActionPreference = 'Stop'
trap { [Console]::Error.WriteLine($_.ToString()); exit 1 }
if ($PSVersionTable.PSVersion -lt [version] '7.4') {
    throw ('PowerShell 7.4 or later is needed, but this is ' + $PSVersionTable.PSVersion)
}
$folder = $env:SHELL_NEXT_HOST
$name = 'host-' + $PSVersionTable.PSVersion + '.dll'
$assembly = [IO.Path]::Combine($folder, $name)
if (-not [IO.File]::Exists($assembly)) {
    $source = [IO.File]::ReadAllText([IO.Path]::Combine($folder, 'host.cs'))
    # Add-Type takes its output path for a wildcard pattern, so the folder is kept out of it.
    Set-Location -LiteralPath $folder
    # C# 12 is the latest that PowerShell 7.4 compiles.
    $options = '/langversion:12', '/optimize+', '/warn:0'
    Add-Type -TypeDefinition $source -OutputAssembly $name -CompilerOptions $options
}
$null = [Reflection.Assembly]::Load([IO.File]::ReadAllBytes($assembly))
[ShellNext.Server]::Run()
