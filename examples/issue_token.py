#!/usr/bin/env python3
"""Issues a netcode 1.02 connect token for a Crumple server, as a matchmaker would, and prints it in Base64.

    head -c 32 /dev/urandom > token.key
    crumple serve derby --key-file token.key
    examples/issue_token.py token.key 127.0.0.1 7777 --player alice

It needs only libsodium. The key, address, lifetime and protocol id must be the server's: see docs/guides/hosting.md.
"""
import argparse
import base64
import ctypes
import ctypes.util
import ipaddress
import os
import struct
import time
from pathlib import Path

VERSION = b"NETCODE 1.02\0"
ROLES = {"player": 1, "spectator": 2}
TIMEOUT_SECONDS = 15


def padded(data: bytes, size: int) -> bytes:
    if len(data) > size:
        raise SystemExit(f"{data!r} is longer than {size} bytes")
    return data.ljust(size, b"\0")


def address(host: str, port: int) -> bytes:
    ip = ipaddress.ip_address(host)
    if ip.version == 4:
        return b"\1" + ip.packed + struct.pack("<H", port)
    return b"\2" + struct.pack("<9H", *struct.unpack(">8H", ip.packed), port)


def seal(plain: bytes, associated: bytes, nonce: bytes, key: bytes) -> bytes:
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    if sodium.sodium_init() < 0:
        raise SystemExit("libsodium could not start")
    sealed = ctypes.create_string_buffer(len(plain) + 16)
    size = ctypes.c_ulonglong
    sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(
        sealed, None, plain, size(len(plain)), associated, size(len(associated)), None, nonce, key
    )
    return sealed.raw


def issue(key: bytes, server: bytes, ticket: bytes, lifetime: int, protocol_id: int) -> bytes:
    created = int(time.time())
    prefix = VERSION + struct.pack("<Q", protocol_id)
    expires = struct.pack("<Q", created + lifetime)
    client_id, connection_keys, nonce = os.urandom(8), os.urandom(64), os.urandom(24)
    terms = struct.pack("<iI", TIMEOUT_SECONDS, 1) + server + connection_keys
    private = seal(padded(client_id + terms + padded(ticket, 256), 1008), prefix + expires, nonce, key)
    return padded(prefix + struct.pack("<Q", created) + expires + nonce + private + terms, 2048)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("key_file", type=Path, help="32 raw bytes")
    parser.add_argument("host", help="the server's public IP address")
    parser.add_argument("port", type=int)
    parser.add_argument("--session", default="default")
    parser.add_argument("--role", choices=ROLES, default="player")
    parser.add_argument("--player", default="", help="a name, which can take its seat back; none for a guest")
    parser.add_argument("--lifetime", type=int, default=30, help="the server's --token-lifetime")
    parser.add_argument("--protocol-id", type=int, default=int.from_bytes(b"CRUMPLE1", "little"))
    options = parser.parse_args()

    key = options.key_file.read_bytes()
    if len(key) != 32:
        raise SystemExit(f"{options.key_file} has {len(key)} bytes, and a key has 32")
    ticket = bytes([1, ROLES[options.role]]) + padded(options.session.encode(), 64) + padded(options.player.encode(), 62)
    token = issue(key, address(options.host, options.port), ticket, options.lifetime, options.protocol_id)
    print(base64.b64encode(token).decode())


if __name__ == "__main__":
    main()
