package weakening_test

import "testing"

func TestAddedAlternatives(t *testing.T) {
	const wider = "tolerance-loosened"
	checkEdits(t, "test_net.py", "def test_get(self):\n    assert code() in (200, 204)\n    assert took() == approx(0.3, 0.1)\n"+
		"    self.assertAlmostEqual(rate(), 1, 5)\n    send.assert_called_with(body)\n    with raises(KeyError):\n        get()\n",
		newEdit("one more value", loosened, "204", "204, 500"),
		newEdit("one value fewer", "", ", 204", ","),
		newEdit("one more error", loosened, "(KeyError)", "((KeyError, OSError))"),
		newEdit("a message too", "", "(KeyError)", "(KeyError, match='id')"),
		newEdit("tolerance by position", wider, "0.1", "0.2"),
		newEdit("expected value", "", "0.3", "0.4"),
		newEdit("fewer places", wider, "1, 5", "1, 2"),
		newEdit("more places", "", "1, 5", "1, 7"),
		newEdit("one more argument", "", "(body)", "(body, False)"),
	)
	checkEdits(t, "net_test.go", "package net\n\nfunc TestRead(t *testing.T) {\n\tif err := read(); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n",
		newEdit("an error passes", loosened, "!= nil", "!= nil && err != io.EOF"),
		newEdit("one more conjunct", "", "!= nil", "!= nil || closed()"),
	)
	checkEdits(t, "tests/io.rs", "#[test]\nfn reads() {\n    match read() {\n        Err(NOSYS) => {}\n        _ => panic!(),\n    }\n    assert!(matches!(state(), Open));\n}\n",
		newEdit("one more arm", "error-swallowed", "        _ =>", "        Err(AGAIN) => {}\n        _ =>"),
		newEdit("another error", "", "NOSYS", "AGAIN"),
		newEdit("one more pattern", loosened, "Open", "Open | Closed"),
	)
}
