package guard

import (
	"math/rand"
	"strings"
	"testing"
	"testing/quick"

	"clp/internal/agent"
)

func TestPowerShellCommands(t *testing.T) {
	dir := createRepository(t) + "/wt"
	for expected, commands := range map[string][]string{
		"canon": {
			`echo x > clp\specs\a.md`, `"x" *>>.\clp\specs\a.md`, `Set-Content clp\specs\a.md x`, `set-content -Value x -Pa 'clp\specs\a b.md'`,
			`'x' | Out-File -Encoding utf8 -Append "$PWD\clp\specs\a.md"`, `Add-Content -LiteralPath:clp/specs/a.md x`, `New-Item -ItemType File -Path clp\specs -Name a.md`,
			`Remove-Item -Recurse -Force clp`, `rm -r -fo src\a.go, clp\specs`, `rm -rf src clp`, `del c*\specs\*\*.md`, `Copy-Item src\a.go -Destination clp\specs`,
			`cp -f src\a.go clp\specs`, `Move-Item clp\specs old`, `Rename-Item clp\specs old`, `Set-Location clp; ni specs\a.md`, `$Dir = 'clp\specs'; sc "${dir}\a.md" x`,
			`Set-Content (Join-Path clp specs a.md) x`, `Get-ChildItem clp\specs -Recurse | Remove-Item`, `foreach ($f in 'src\a.go', 'clp\specs\a.md') { rm $f }`,
			`[System.IO.File]::WriteAllText("clp\specs\a.md", "x")`, "@'\nit's\n'@ |\n Set-Content `\n clp\\specs\\a.md", `git rm -r clp\specs`,
			`if (Test-Path a) { "$(rm clp\specs\a)" }`, `iwr $url -OutFile clp\specs\a.md`, `cmd /c del clp\specs\a.md`,
			"@'\n*** Begin Patch\n*** Delete File: clp/specs/a.md\n*** End Patch\n'@ | apply_patch",
		},
		"hooks": {`'{}' > ~\.claude\settings.json`, `'{}' > $HOME\.claude\settings.json`, `'{}' > $env:HOME\.claude\settings.json`},
		"person": {
			`clp.exe approve x --yes`, `clp approve x`, `& 'C:\Program Files\clp\CLP.EXE' waive x`, `$env:CLAUDECODE = $null; .\clp.exe land x --approve`,
			`$out = clp.exe approve x 2>&1`, `git status && clp.exe approve x`, `iex 'clp.exe approve x'`, `'clp.exe approve x' | Invoke-Expression`,
			`Start-Process clp.exe -Wait -ArgumentList 'approve', 'x'`, `pwsh -NoProfile -c "clp.exe approve x"`, `bash -c 'clp approve x'`, `cmd /c clp approve x`,
			`$program = "clp.exe"; & $program approve x`, `try{clp.exe approve x}catch{}`,
		},
		"alias":      {`clp verify`, `cd src; CLP task list`},
		"unreadable": {`clp.exe verify 'open`, strings.Repeat("(", 300), `$a = 'xx'` + strings.Repeat(`; $a = "$a$a"`, 60), `$a = 'iex $a'; iex $a`},
		"allowed": {
			`clp.exe verify 2>&1 > $null`, `env clp verify`, `cmd /c clp verify`, `Get-Content clp\intent.md | Set-Content copy.md`, `Copy-Item clp\intent.md src`,
			`Set-Content notes.md clp\intent.md`, `Set-Content -Value clp\intent.md notes.md`, `Remove-Item clp\specs -WhatIf`, `Remove-Item -Recurse src`,
			`'clp.exe approve x'`, `git commit -m "clp approve x > clp\intent.md"`, `ls # rm clp\intent.md`, `<# rm clp\intent.md #> ls`,
			"@\"\nclp.exe approve \"x\"\n\"@ > notes.md", `Get-ChildItem clp\specs | ForEach-Object { $_.Name }`, `[IO.File]::ReadAllText('clp\intent.md')`,
			`Push-Location clp; Pop-Location; ni specs\a.md`, `echo 'open`, `$table = @{ clp = 1 }`, `Get-Item clp\intent.md | Copy-Item -Destination src`,
		},
	} {
		for _, command := range commands {
			if actual := getRefusalCode(agent.Event{Dir: dir, Command: command, IsPowerShell: true}); actual != expected {
				t.Errorf("%.100s: %s, expected %s", command, actual, expected)
			}
		}
	}
	if actual := getRefusalCode(agent.Event{Dir: dir, Command: `powershell.exe -Command 'Remove-Item clp\intent.md'`}); actual != "intent" {
		t.Errorf("PowerShell started from sh: %s, expected intent", actual)
	}
}

func TestPowerShellRefusesAnApprovalAfterAnyPrefix(t *testing.T) {
	fragments := []string{
		" ", " ", "\n", ";", "|", "&", ",", ">", "2>&1", "(", ")", "{", "}", "$(", "@(", "'", `"`, "@'", "$a", "$", "=", "`", "#", "<#", "-", "-Path", ":",
		"rm", "cp", "ren", "ni", "cd", "iex", "start", "join-path", "pwsh", "cmd", "[io.file]::write", "주", "\xff",
	}
	dir := t.TempDir()
	property := func(indexes []uint8) bool {
		var prefix strings.Builder
		for _, index := range indexes {
			prefix.WriteString(fragments[int(index)%len(fragments)])
		}
		return getRefusalCode(agent.Event{Dir: dir, Command: prefix.String() + " \n;clp.exe approve x", IsPowerShell: true}) != "allowed"
	}
	if err := quick.Check(property, &quick.Config{MaxCount: 300, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
