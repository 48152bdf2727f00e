"""Stands for a port that ssh forwards."""

import contextlib
import select
import socket
import socketserver
import threading


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        tunnel = self.server
        with contextlib.suppress(OSError), socket.create_connection(tunnel.far_end) as far:
            other = {self.request: far, far: self.request}
            while not tunnel.is_cut:
                for source in select.select(list(other), [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    other[source].sendall(data)


class Tunnel(socketserver.ThreadingTCPServer):
    def __init__(self, far_port):
        super().__init__(("127.0.0.1", 0), Relay)
        self.far_end = ("127.0.0.1", far_port)
        self.port = self.server_address[1]
        self.is_cut = False
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def cut(self):
        self.is_cut = True

    def mend(self):
        self.is_cut = False

    def close(self):
        self.cut()
        self.shutdown()
        self.server_close()
