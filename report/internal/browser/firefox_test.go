package browser_test

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
)

// firefox is driven through geckodriver, which speaks W3C WebDriver.
type firefox struct {
	server  *exec.Cmd
	session string // its URL
}

type object = map[string]any

func startFirefox() (driver, error) {
	path, err := exec.LookPath("firefox")
	if err != nil {
		return nil, err
	}
	server := exec.Command("geckodriver", "--port", "0", "--websocket-port", "0")
	output, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	f := &firefox{server: server}
	line, err := bufio.NewReader(output).ReadString('\n')
	_, address, listening := strings.Cut(strings.TrimSpace(line), "Listening on ")
	if !listening {
		return f, errors.Join(fmt.Errorf("geckodriver said %q", line), err)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	var started struct {
		ID string `json:"sessionId"`
	}
	f.session = "http://" + address + "/session"
	err = f.call(http.MethodPost, "", object{"capabilities": object{"alwaysMatch": object{
		"timeouts": object{"script": patience.Milliseconds()},
		"moz:firefoxOptions": object{"binary": path, "args": []string{"-headless"},
			"prefs": object{"network.dns.disabled": true, "ui.prefersReducedMotion": 1, "dom.ipc.processPrelaunch.enabled": false}},
	}}}, &started)
	f.session += "/" + started.ID
	return f, err
}

// call sends a command of the session, and stores its value in result unless that is nil.
func (f *firefox) call(method, command string, parameters object, result any) error {
	body, err := json.Marshal(parameters)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, f.session+command, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(fmt.Errorf("firefox: %s", body), err)
	}
	return json.Unmarshal(body, &struct {
		Value any `json:"value"`
	}{result})
}

func (f *firefox) close() {
	_ = f.call(http.MethodDelete, "", nil, nil) // which ends Firefox, if it started
	_ = f.server.Process.Kill()
	_ = f.server.Wait()
}

func (f *firefox) navigate(url string) error {
	return f.call(http.MethodPost, "/url", object{"url": url}, nil)
}

func (f *firefox) resize(width, height int) error {
	return f.call(http.MethodPost, "/window/rect", object{"width": width, "height": height}, nil)
}

func (f *firefox) await(promise string) (text string, err error) {
	err = f.call(http.MethodPost, "/execute/sync", object{"script": "return " + promise, "args": []any{}}, &text)
	return text, err
}

func (f *firefox) perform(source string, actions ...object) error {
	return f.call(http.MethodPost, "/actions", object{"actions": []object{{"type": source, "id": source, "actions": actions}}}, nil)
}

func (f *firefox) press(keys string) error {
	var actions []object
	for _, key := range spell(keys, "\ue004", "\ue007", "\ue014") {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f *firefox) click(x, y float64) error { return f.drag(x, y, x, y) }

func (f *firefox) drag(x, y, toX, toY float64) error {
	move := func(x, y float64) object { return object{"type": "pointerMove", "x": int(x + 0.5), "y": int(y + 0.5)} }
	return f.perform("pointer", move(x, y), object{"type": "pointerDown", "button": 0},
		move((x+toX)/2, (y+toY)/2), move(toX, toY), object{"type": "pointerUp", "button": 0})
}
