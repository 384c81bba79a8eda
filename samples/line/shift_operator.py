"""What an operator does on the page, through the API that the page uses."""

import contextlib
import http.client
import json
import sys
import time
from collections.abc import Callable
from typing import Any

NAME = "the simulated operator"
POLL_SECONDS = 0.2
START_POLLS = 100


class Operator:
    def __init__(self, port: int) -> None:
        self.port = port
        for _ in range(START_POLLS):
            with contextlib.suppress(ConnectionRefusedError):
                if "camera" not in [alarm["name"] for alarm in self.call("GET", "status")["alarms"]]:
                    return
            time.sleep(POLL_SECONDS)

    def call(self, method: str, path: str, **body: object) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, f"/api/v1/{path}", json.dumps(body) if body else None)
            response = connection.getresponse()
            reply = json.load(response)
        if response.status != 200:
            sys.exit(reply["error"])
        return reply

    def say(self, view: str, words: str) -> None:
        print(f"\n{words}\n  See http://127.0.0.1:{self.port}/#{view}\n", flush=True)

    def has_product(self) -> bool:
        return bool(self.call("GET", "status")["product"])

    def train(self, product: str) -> Any:
        """Gives the new version."""
        self.call("POST", f"{product}/training", by=NAME)
        while (state := self.call("GET", product))["training"]["running"]:
            time.sleep(POLL_SECONDS)
        if state["training"]["error"]:
            sys.exit(state["training"]["error"])
        return self.call("GET", f"{product}/versions/{state['versions'][-1]['version']}")

    def teach(self, name: str, parts: int, show_good_part: Callable[[], object]) -> None:
        product = f"teach/products/{self.call('POST', 'teach/products', name=name)['id']}"
        self.say(product.replace("products/", "") + "/collect", f"Teaching {name} from {parts} good parts.")
        self.call("PUT", f"{product}/recipe", pixel_size_mm=0.8)
        self.call("PUT", f"{product}/collection", count=parts)
        while self.call("GET", product)["to_collect"] > 0:
            show_good_part()
        version = self.train(product)
        self.call("POST", f"{product}/switches", version=version["version"], by=NAME)
        self.call("PUT", "setup", lot="L1")
        self.say("live", f"{name} is on the line.")

    def review(self, truths: dict[int, str]) -> None:
        for status in ("open", "audit"):
            for result in self.call("GET", f"inspections?status={status}")["items"]:
                if result["part"].isdigit():
                    label = truths[int(result["part"])]
                    self.call("POST", f"inspections/{result['id']}/review", reviewer=NAME, label=label)
        self.say("history", "The stopped parts are reviewed, and some accepted ones audited.")

    def improve(self) -> None:
        product = "teach/products/1"
        if not self.call("GET", product)["images"]:
            return
        version = self.train(product)
        if version["comparison"]["new_escapes"] == 0:
            self.call("POST", f"{product}/switches", version=version["version"], by=NAME)
        self.say("improve", f"Retrained. {version['comparison']['advice']}")

    def report(self) -> None:
        report = self.call("GET", "reports")
        defects = ", ".join(f"{each['parts']} {each['name']}" for each in report["defects"])
        self.say("reports", f"Final yield: {report['routes']['accept']} of {report['parts']}. Defects: {defects}.")
