"""Hosts on one machine, each with a network and a /tmp of its own, joined by a slow switch.

Use it inside `unshare -rmn`, where no packet can leave. The switch is a thread that passes packets
between TUN devices, since not every kernel can delay them itself.
"""

import fcntl
import os
import select
import socket
import struct
import subprocess
import threading
import time
from collections import Counter, deque

from tests import servers

TUNSETIFF, PLAIN_PACKETS = 0x400454CA, 0x1001  # IFF_TUN | IFF_NO_PI, of <linux/if_tun.h>
MTU = 65_000  # Few large packets cost the switch least.


class Network:
    def __init__(self, delay: float) -> None:
        """Each packet is `delay` seconds on its way. This process is the first host."""
        self.delay = delay
        self.cut: set[str] = set()  # addresses whose packets are dropped
        self.sent: Counter[tuple[str, str]] = Counter()  # bytes, by source and destination
        self._devices: dict[str, int] = {}
        self._holders: list[subprocess.Popen[bytes]] = []
        self.address = self._plug_in(os.getpid(), [])
        self._open, self._thread = True, threading.Thread(target=self._switch, daemon=True)
        self._thread.start()

    def add_host(self) -> tuple[str, list[str]]:
        """Its address, and the words that run a command on it."""
        script = "mount -t tmpfs none /tmp && echo && exec sleep infinity"
        holder = subprocess.Popen(["unshare", "-mn", "sh", "-c", script], stdout=subprocess.PIPE)
        self._holders.append(holder)
        assert holder.stdout and holder.stdout.readline()
        prefix = ["nsenter", f"--target={holder.pid}", "--mount", "--net", f"--wd={os.getcwd()}"]
        return self._plug_in(holder.pid, prefix), prefix

    def close(self) -> None:
        self._open = False
        self._thread.join()
        for holder in self._holders:
            servers.kill(holder)

    def _plug_in(self, pid: int, prefix: list[str]) -> str:
        number = len(self._devices) + 1
        name, address = f"tun{number}", f"192.0.2.{number}"  # a range that is kept for examples
        device = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), PLAIN_PACKETS))
        subprocess.run(["ip", "link", "set", name, "netns", str(pid)], check=True)
        steps = f"link set lo up\naddr add {address}/24 dev {name}\nlink set {name} mtu {MTU} up\n"
        subprocess.run([*prefix, "ip", "-batch", "-"], input=steps.encode(), check=True)
        self._devices[address] = device
        return address

    def _switch(self) -> None:
        on_the_way: deque[tuple[float, int, bytes]] = deque()
        while self._open:
            pause = max(on_the_way[0][0] - time.monotonic(), 0) if on_the_way else 0.1
            for device in select.select(list(self._devices.values()), [], [], pause)[0]:
                packet = os.read(device, MTU)
                source, to = socket.inet_ntoa(packet[12:16]), socket.inet_ntoa(packet[16:20])
                if packet[0] >> 4 == 4 and to in self._devices and not self.cut & {source, to}:
                    self.sent[source, to] += len(packet)
                    on_the_way.append((time.monotonic() + self.delay, self._devices[to], packet))
            while on_the_way and on_the_way[0][0] <= time.monotonic():
                os.write(*on_the_way.popleft()[1:])
