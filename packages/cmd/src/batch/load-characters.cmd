@echo off
rem The argument is a folder. Each file's name is a block of characters, and its extension names the variable to hold them.
for /r "%sn_folder%\%1" %%B in (*) do set "sn_%%~xB=%%~nB"
