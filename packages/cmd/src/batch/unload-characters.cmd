@echo off
rem Removes the variables that load-characters.cmd set.
for /r "%sn_folder%\%1" %%B in (*) do set "sn_%%~xB="
