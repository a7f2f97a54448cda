@echo off
rem Sets everything up and opens the demo. Arguments go to urmove: scripts\start serve --port 9000
setlocal
set "UV_PROJECT=%~dp0.."
set "PATH=%PATH%;%~dp0..\.tools\Scripts"
call uv --version >nul 2>nul
if not errorlevel 1 goto run

set "PYTHON=py"
call py --version >nul 2>nul
if errorlevel 1 set "PYTHON=python"
echo Installing uv into .tools 1>&2
call %PYTHON% -m venv --clear "%UV_PROJECT%\.tools"
if errorlevel 1 goto no_python
"%UV_PROJECT%\.tools\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check uv
if errorlevel 1 exit /b 1

:run
call uv sync --locked --no-dev --inexact
if errorlevel 1 exit /b 1
call uv run --no-sync urmove %*
exit /b %errorlevel%

:no_python
echo urmove needs Python 3.15 or later: https://www.python.org/downloads/ 1>&2
exit /b 1
