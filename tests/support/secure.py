"""A broker with a listener for each kind of security, and certificates made on the spot."""

import base64
import json
import subprocess
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, unquote_plus

from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from timely_tips.streams.broker.local import LocalBroker
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_admin

USER, PASSWORD, KEY_PASSWORD = "ana", "swordfish-7 and=more", "open-sesame-9"
LIMITED_USERS = ("worker", "client", "publish", "readers", "backup", "creator", "config", "old")


class TokenServer(ThreadingHTTPServer):
    """An OAuth token endpoint. Its unsigned tokens are those that Kafka's own validator takes."""

    def __init__(self, life_seconds):
        super().__init__(("127.0.0.1", 0), _TokenHandler)
        self.life_seconds, self.granted, self.is_down = life_seconds, [], False
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _TokenHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        if self.server.is_down:
            return self._send(503, {})
        if list(map(unquote_plus, login.split(":"))) != [USER, PASSWORD]:
            return self._send(401, {"error": "invalid_client"})
        now, life = time.time(), self.server.life_seconds
        claims = {"sub": USER, "iat": now - 1, "exp": now + life}
        parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims))
        token = b"".join(base64.urlsafe_b64encode(part).rstrip(b"=") + b"." for part in parts)
        self.server.granted.append((token.decode(), form))
        return self._send(200, {"access_token": token.decode(), "expires_in": life})

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def make_certificates(folder):
    """An authority as plain as `openssl req` makes it, and a broker and client that it signs."""

    def openssl(command):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)

    new = "req -x509 -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    openssl(f"{new} -nodes -subj /CN=ca -keyout ca.key -out ca.pem")
    signed = f"{new} -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    openssl(
        f"{signed} -nodes -subj /CN=broker -keyout broker.key -out broker.pem "
        "-addext subjectAltName=IP:127.0.0.1"
    )
    openssl(
        f"{signed} -passout pass:{KEY_PASSWORD} -subj /CN=client -keyout client.key -out client.pem"
    )
    both = (folder / "broker.key").read_text() + (folder / "broker.pem").read_text()
    (folder / "keystore.pem").write_text(both)


def secure_broker(folder):
    make_certificates(folder)
    modules = "org.apache.kafka.common.security"
    scram = f"{modules}.scram.ScramLoginModule required;"
    users = " ".join(f'user_{user}="{PASSWORD}"' for user in (USER, *LIMITED_USERS))
    plain = f"{modules}.plain.PlainLoginModule required {users};"
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:CN=client;User:{USER}",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keystore.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.plain.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.plain.plain.sasl.jaas.config": plain,
        "listener.name.scram.sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.scram.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.scram.scram-sha-512.sasl.jaas.config": scram,
        "listener.name.oauth.sasl.enabled.mechanisms": "OAUTHBEARER",
        "listener.name.oauth.oauthbearer.sasl.jaas.config": (
            f"{modules}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker";'
        ),
        # With any such limit, the broker also ends a session when its token expires.
        "listener.name.oauth.oauthbearer.connections.max.reauth.ms": "3600000",
    }
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "PLAIN": "SASL_PLAINTEXT", "SCRAM": "SASL_SSL"}
    listeners["OAUTH"] = "SASL_SSL"
    return LocalBroker(folder, properties=properties, listeners=listeners)


def add_scram_user(broker):
    with open_admin(Connection(broker.address)) as admin:
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            credential = UserScramCredentialUpsertion(USER, mechanism, PASSWORD)
            assert admin.alter_user_scram_credentials([credential]) == {USER: None}


def grant(broker, acls):
    """Create the ACLs that `timely-tips topics --json` lists."""
    entries = [
        ACL(
            f"User:{acl['who']}",
            "*",
            ACLOperation[operation.replace("Configs", "_Configs").upper()],
            ACLPermissionType.ALLOW,
            ResourcePattern(
                ResourceType[acl["resource"].replace("-", "_").upper()],
                acl["name"].rstrip("*"),
                ACLResourcePatternType["PREFIXED" if acl["name"].endswith("*") else "LITERAL"],
            ),
        )
        for acl in acls
        for operation in acl["operations"]
    ]
    with open_admin(Connection(broker.address)) as admin:
        assert not admin.create_acls(entries)["failed"]


def connection_to(broker, kind):
    folder = broker.folder
    tls = {"tls_ca": folder / "ca.pem"}
    login = {"sasl_username": USER, "sasl_password": PASSWORD, "sasl_mechanism": kind}
    key = {"tls_key": folder / "client.key", "tls_key_password": KEY_PASSWORD}
    listener = kind.partition("-")[0]
    security = {
        "TLS": tls,
        "MUTUAL": tls | key | {"tls_cert": folder / "client.pem"},
        "PLAIN": login,
        "SCRAM": tls | login,
    }
    return Connection(broker.addresses[listener], **security[listener])


def oauth_connection(broker, tokens):
    return Connection(
        broker.addresses["OAUTH"],
        tls_ca=broker.folder / "ca.pem",
        sasl_mechanism="OAUTHBEARER",
        oauth_token_url=tokens.url,
        oauth_client_id=USER,
        oauth_client_secret=PASSWORD,
        oauth_scope="kafka",
        oauth_extensions={"logicalCluster": "lkc-1", "identityPoolId": "pool-2"},
    )
