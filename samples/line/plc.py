"""The PLC's side of the handshake in docs/connecting.md. Like a PLC program, it does one step in each scan."""

import enum
from collections import deque
from dataclasses import dataclass

from pymodbus.client import ModbusTcpClient

ROUTES = ["none", "accept", "review", "resample", "reject", "shadow", "no verdict"]


class Control(enum.IntFlag):
    TRIGGER = 1
    ACKNOWLEDGE = 2


class Status(enum.IntFlag):
    ONLINE = 1
    READY = 2
    TRIGGER_SEEN = 4
    BUSY = 8
    RESULT_VALID = 16


@dataclass
class Result:
    part: int
    route: str
    good: float
    attempt: int


class Plc:
    def __init__(self, port: int) -> None:
        self.client = ModbusTcpClient("127.0.0.1", port=port)
        self.control = Control(0)
        self.part = 0
        self.to_trigger: deque[int] = deque()

    def scan(self) -> Result | None:
        """Reads the inputs, writes the outputs, and gives the result that it acknowledged, if any."""
        inputs = self.client.read_input_registers(0, 16).registers
        status = inputs[0]

        if status & Status.TRIGGER_SEEN:
            self.control &= ~Control.TRIGGER
        elif status & Status.READY and self.to_trigger:
            self.part = self.to_trigger.popleft()
            self.control |= Control.TRIGGER

        result = None
        if status & Status.RESULT_VALID:
            # The result says which part it is for. Never count on their order.
            result = Result(inputs[5] << 16 | inputs[6], ROUTES[inputs[7]], inputs[10] / 10_000, inputs[12])
            self.control |= Control.ACKNOWLEDGE
        else:
            self.control &= ~Control.ACKNOWLEDGE

        self.client.write_registers(0, [int(self.control), self.part >> 16, self.part & 0xFFFF])
        return result
