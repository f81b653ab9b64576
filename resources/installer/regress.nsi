; The installer and the uninstaller, for one user. build.py gives the names in capitals.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
!if ${COMPRESSOR} == lzma
  SetCompressor /SOLID lzma
  SetCompressorDictSize 64
!endif

!include MUI2.nsh
!include LogicLib.nsh
!include WinVer.nsh

!define PYTHON "$INSTDIR\${RUNTIME}"
!define ICON "${PYTHON}\regress.ico"
!define UNINSTALLER "Uninstall Regress.exe"
!define WINDOW "-I -m regress_gui.launch" ; -I shuts out PYTHONPATH and the user's site-packages
!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Regress"
!define CLASSES "Software\Classes"
!define PROJECT "Regress.Project"

Name "Regress"
OutFile "${OUTPUT}"
BrandingText "Regress ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Regress"
InstallDirRegKey HKCU "${APPS_KEY}" InstallLocation

!define MUI_ICON "${STAGE}/${RUNTIME}/regress.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Regress ${VERSION} will be installed for you alone, with a \
  Python of its own. It replaces any earlier version, and keeps your projects, settings and plugins."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open Regress"
!define MUI_FINISHPAGE_RUN_FUNCTION OpenRegress
!define MUI_FINISHPAGE_TEXT "Regress is in the Start menu."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Regress will be removed. Your projects, settings and plugins \
  will be kept."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse reason
  MessageBox MB_OK|MB_ICONSTOP "${reason}" /SD IDOK
  SetErrorLevel 2
  Abort "${reason}"
!macroend

; A program that is running cannot be opened for writing.
!macro RequireClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Regress is running. Save your \
      work and close it, then press Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Abort "Regress is running, so nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro RequireRegressClosed folder
  !insertmacro RequireClosed "${folder}\${RUNTIME}\pythonw.exe"
  !insertmacro RequireClosed "${folder}\${RUNTIME}\python.exe"
!macroend

; pip's record of a package, of whatever version.
!macro RemoveRecords site package
  FindFirst $0 $1 "${site}\${package}-*.dist-info"
  ${DoWhile} $1 != ""
    RMDir /r "${site}\$1"
    FindNext $0 $1
  ${Loop}
  FindClose $0
!macroend

!macro RemoveFiles
  SetDetailsPrint none
  !include "${REMOVAL}"
  SetDetailsPrint both
!macroend

!macro AnnounceAssociation
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Refuse "Regress needs Windows 10 or later."
  ${EndIf}
FunctionEnd

Function OpenRegress
  SetOutPath "$DOCUMENTS"
  Exec '"${PYTHON}\pythonw.exe" ${WINDOW}'
FunctionEnd

Section "Checks"
  StrLen $0 "$INSTDIR"
  ${If} $0 > ${LONGEST_FOLDER}
    !insertmacro Refuse "Choose a folder whose path has at most ${LONGEST_FOLDER} characters."
  ${EndIf}
  !insertmacro RequireRegressClosed "$INSTDIR"
  ClearErrors
  CreateDirectory "$INSTDIR"
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Refuse "You cannot write to $INSTDIR. Choose a folder of your own."
  ${EndIf}
  Delete $0
SectionEnd

Section "Earlier version"
  ReadRegStr $2 HKCU "${APPS_KEY}" InstallLocation
  ${If} $2 != ""
  ${AndIf} ${FileExists} "$2\${UNINSTALLER}"
    !insertmacro RequireRegressClosed "$2"
    DetailPrint "Removing the earlier version"
    ExecWait '"$2\${UNINSTALLER}" /S _?=$2' ; only it knows its files; _? makes it run in place
    Delete "$2\${UNINSTALLER}"
    RMDir "$2"
  ${EndIf}
  !insertmacro RemoveFiles ; a plugin may have brought in a package that is now bundled
SectionEnd

Section "Regress"
  ; The uninstaller comes first, so that an installation that fails halfway can be removed.
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayName "Regress"
  WriteRegStr HKCU "${APPS_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${APPS_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${APPS_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${APPS_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${APPS_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${APPS_KEY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_KEY}" NoRepair 1

  File /r "${STAGE}/*"
  DetailPrint "Compiling, so that Regress starts quickly"
  nsExec::Exec '"${PYTHON}\python.exe" -I -m compileall -qq -j 0 "${PYTHON}\Lib"'
  Pop $0 ; whatever it could not compile, Python compiles on first use

  SetOutPath "$DOCUMENTS" ; the folder in which the shortcuts start
  CreateShortcut "$SMPROGRAMS\Regress.lnk" "${PYTHON}\pythonw.exe" "${WINDOW}" "${ICON}" 0 \
    SW_SHOWNORMAL "" "Fit, validate and compare regression models"
  CreateShortcut "$SMPROGRAMS\Regress Prompt.lnk" "$SYSDIR\cmd.exe" '/k ""${PYTHON}\prompt.cmd""' \
    "" 0 SW_SHOWNORMAL "" "The regress command, and pip for plugin packages"

  WriteRegStr HKCU "${CLASSES}\.regress" "" "${PROJECT}"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "Regress project"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\Application" ApplicationName "Regress"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" \
    '"${PYTHON}\pythonw.exe" ${WINDOW} "%1"'
  !insertmacro AnnounceAssociation
SectionEnd

Section "Uninstall"
  !insertmacro RequireRegressClosed "$INSTDIR"
  !insertmacro RemoveFiles
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir "$INSTDIR" ; only if it is empty

  Delete "$SMPROGRAMS\Regress.lnk"
  Delete "$SMPROGRAMS\Regress Prompt.lnk"
  ReadRegStr $0 HKCU "${CLASSES}\.regress" ""
  ${If} $0 == "${PROJECT}"
    DeleteRegValue HKCU "${CLASSES}\.regress" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\.regress"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
  DeleteRegKey HKCU "${APPS_KEY}"
  !insertmacro AnnounceAssociation
SectionEnd
