//go:build e2e

package e2e

import (
	"net"
	"path/filepath"
	"strings"
	"testing"
)

// ordersServer cancels an order at once and should release its stock a little later.
const ordersServer = `
import json, os, sqlite3, threading
from http.server import BaseHTTPRequestHandler, HTTPServer

def sql(statement, *args):
    with sqlite3.connect(os.environ["CLP_TMP_DIR"] + "/orders.db") as db:
        db.row_factory = sqlite3.Row
        cursor = db.execute(statement, args)
        return [dict(row) for row in cursor], cursor.lastrowid

class Orders(BaseHTTPRequestHandler):
    def answer(self, status, order):
        rows, _ = sql("select * from orders where id = ?", order)
        self.send_response(status if rows else 404)
        self.end_headers()
        self.wfile.write(json.dumps(rows[0] if rows else {}).encode())

    def do_GET(self):
        self.answer(200, self.path.split("/")[-1])

    def do_POST(self):
        if self.path == "/orders":
            item = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["item"]
            return self.answer(201, sql("insert into orders values (null, ?, 'open', 1)", item)[1])
        order = self.path.split("/")[2]
        sql("update orders set status = 'cancelled' where id = ?", order)
        threading.Timer(0.3, sql, ["update orders set reserved = 1 where id = ?", order]).start()
        self.answer(200, order)

sql("create table orders (id integer primary key, item, status, reserved)")
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Orders).serve_forever()
`

const ordersQuery = `
import os, sqlite3, sys
for row in sqlite3.connect(os.environ["CLP_TMP_DIR"] + "/orders.db").execute(sys.argv[1], sys.argv[2:]):
    print(*row, sep="|")
`

const cancelOrderSteps = `
- name: place an order
  http:
    method: POST
    url: http://127.0.0.1:${CLP_PORT}/orders
    json: {item: "사과'; drop table orders; $(false)"}
  expect: {status: 201, json: {status: open}}
  capture: {order: $.id, item: $.item}
- http: {method: POST, url: "http://127.0.0.1:${CLP_PORT}/orders/${order}/cancel"}
  expect: {json: {id: "${order}", status: cancelled}}
- http: {url: "http://127.0.0.1:${CLP_PORT}/orders/${order}"}
  expect: {json: {reserved: 0}}
  poll: 10s
- run: python3 query.py 'select id, status, reserved from orders where item = ?' "$item"
  expect: {output: "${order}|cancelled|0"}
`

const ordersProject = `-- clp.yaml --
services:
  - name: api
    run: rm -f "$CLP_TMP_DIR/orders.db"; echo "$PORT" >"$PORT_FILE"; exec python3 server.py
    url: http://127.0.0.1:${CLP_PORT}/
autonomy: A1
-- query.py --` + ordersQuery + `-- server.py --` + ordersServer

const cancelOrderChange = `-- clp/changes/cancel/proposal.md --
## Why
Sellers change their minds.
-- clp/changes/cancel/specs/orders/spec.md --
## ADDED Requirements

### Requirement: Cancel
The shop SHALL let a seller cancel an order.

#### Scenario: 출하 준비 전이라면 취소 가능
- **WHEN** a seller cancels an order
- **THEN** its stock is released

~~~verify` + cancelOrderSteps + `~~~
`

func TestStepsProveAScenarioOnARealServer(t *testing.T) {
	portFile := filepath.Join(t.TempDir(), "port")
	shop := initProject(t, ordersProject, "", "PORT_FILE="+portFile)
	shop.applyEdits(cancelOrderChange)
	shop.run("clp approve cancel --yes; clp start cancel")
	worktree := shop.worktree("cancel")
	requireStopped := func() {
		t.Helper()
		if connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(shop.run(`cat "$PORT_FILE"`))); err == nil {
			connection.Close()
			t.Error("the server outlived clp")
		}
	}

	worktree.expectExitCode("clp verify", 1, "✓ place an order", "$.reserved: expected 0, got 1", "(not run)", "0 of 1 task proven")
	requireStopped()

	worktree.commitEdits("-- server.py --\nreserved = 1 where\n=>\nreserved = 0 where\n", "")
	shop.run("clp land cancel", "4 steps", "VERIFY: PASS", "merged")
	requireStopped()
	shop.run("clp trace", "1 of 1 scenario proven")
}
