@echo off
rem Double-click this file to open Bareme. Double-cliquez sur ce fichier pour ouvrir Bareme.
rem The French has no accents, since cmd.exe reads this file in the code page of the console.
setlocal DisableDelayedExpansion
title Bareme
if not exist "%~dp0program\python.exe" goto zipped

rem The settings of another Python must not reach this one, nor the programs that it starts.
set "PYTHONHOME="
set "PYTHONPATH="
set "PYTHONNOUSERSITE=1"
"%~dp0program\python.exe" -I -m bareme launch %*
if "%errorlevel%"=="0" exit /b 0

echo.
echo [code %errorlevel%]
echo Bareme has stopped. If the lines above do not tell you what to do, extract
echo the whole zip again, in a folder with a short path.
echo.
echo Bareme n'a pas pu continuer. Si les lignes ci-dessus ne vous disent pas quoi faire,
echo extrayez de nouveau tout le zip, dans un dossier au chemin court.
goto wait

:zipped
echo Unzip Bareme first: right-click Bareme-windows.zip and choose "Extract All".
echo Then double-click Bareme in the new folder, and leave it in that folder.
echo.
echo Extrayez d'abord Bareme : clic droit sur Bareme-windows.zip, puis "Extraire tout".
echo Double-cliquez ensuite sur Bareme dans le nouveau dossier, sans l'en sortir.

:wait
echo.
pause
exit /b 1
