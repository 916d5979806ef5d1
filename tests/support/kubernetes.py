"""A real Kubernetes API server, with no controllers and no nodes, and a stand-in for a kubelet."""

import base64
import json
import re
import secrets
import shutil
from functools import reduce

from support.containers import TOOLS, Container
from support.programs import run, wait_until

SERVER = "kubernetes.default.svc"
NAMESPACE = "farm"


class Cluster:
    def __init__(self, network):
        self.network, folder = network, network.folder
        self.certificate, key, users = folder / "server.pem", folder / "key.pem", folder / "users"
        run(
            *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"),
            *("-addext", f"subjectAltName=DNS:{SERVER},IP:127.0.0.1"),
            *("-keyout", key, "-out", self.certificate),
        )
        token = secrets.token_hex()
        users.write_text(f"{token},admin,1,system:masters\n")
        network.start("etcd", TOOLS / "etcd", f"--data-dir={folder}/etcd")
        server = network.start(
            "kube-apiserver",
            TOOLS / "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379",
            *("--bind-address=127.0.0.1", "--secure-port=443"),
            *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *(f"--tls-cert-file={self.certificate}", f"--tls-private-key-file={key}"),
            *(f"--token-auth-file={users}", "--authorization-mode=RBAC"),
            *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
            f"--service-account-issuer=https://{SERVER}",
            "--service-cluster-ip-range=10.0.0.0/24",
        )
        self.env = {"KUBECONFIG": str(folder / "kubeconfig"), "HOME": str(folder), "NO_PROXY": "*"}
        authority = f"--certificate-authority={self.certificate}"
        self.kubectl("config", "set-cluster", "test", "--server=https://127.0.0.1", authority)
        self.kubectl("config", "set-credentials", "admin", f"--token={token}")
        self.kubectl("config", "set-context", "test", "--cluster=test", "--user=admin")
        self.kubectl("config", "use-context", "test")

        def is_ready():
            assert server.poll() is None, server.log
            return self.kubectl("get", "--raw=/readyz", status=None).returncode == 0

        wait_until(is_ready, "the API server is ready")
        self.kubectl("create", "namespace", NAMESPACE)
        self.kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/warn=restricted")

    def tool(self, name, *args, **options):
        return self.network.run(
            TOOLS / name, "--namespace", NAMESPACE, *args, env=self.env, **options
        )

    def kubectl(self, *args, **options):
        return self.tool("kubectl", *args, **options)

    def helm(self, *args, **options):
        return self.tool("helm", *args, **options)

    def get(self, name):
        return json.loads(self.kubectl("get", name, "--output=json").stdout)

    def secret(self, name):
        data = self.get(f"secret/{name}").get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}


class Pod:
    """Runs the one container of a workload's template."""

    def __init__(self, cluster, workload, image, node):
        self.cluster = cluster
        self.spec = cluster.get(workload)["spec"]["template"]["spec"]
        [self.wanted] = self.spec["containers"]
        self.folder = cluster.network.folder / f"pod-{secrets.token_hex(4)}"
        self.fields = {"spec": {"nodeName": node}}
        env = {one["name"]: self.value_of(one) for one in self.wanted["env"]}
        self.container = Container(
            image.root,
            cluster.network,
            user="{runAsUser}:{runAsGroup}".format(**self.spec["securityContext"]),
            env={**image.env, **env},
            mounts=self.mounts(),
            writable=not self.wanted["securityContext"]["readOnlyRootFilesystem"],
        )
        command = [
            re.sub(r"\$\((\w+)\)", lambda name: env.get(name[1], name[0]), word)
            for word in self.wanted["command"]
        ]
        self.process = self.container.start(self.folder / "log", *command)

    def value_of(self, variable):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                return self.cluster.secret(name)[key]
            case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                return reduce(dict.get, path.split("."), self.fields)
        return variable["value"]

    def volume(self, name, files):
        (folder := self.folder / name).mkdir(parents=True)
        for path, text in files.items():
            (folder / path).write_text(text)
        for path in folder, *folder.iterdir():
            shutil.chown(path, group=self.spec["securityContext"]["fsGroup"])
            path.chmod(0o770 if path.is_dir() else 0o440)
        return folder

    def files_of(self, volume):
        if not (source := volume.get("secret")):
            return {}
        data = self.cluster.secret(source["secretName"])
        items = [one for one in source["items"] if one["key"] in data or not source.get("optional")]
        return {one["path"]: data[one["key"]] for one in items}

    def mounts(self):
        volumes = {
            one["name"]: self.volume(one["name"], self.files_of(one))
            for one in self.spec["volumes"]
        }
        mounts = {
            one["mountPath"]: (volumes[one["name"]], not one.get("readOnly"))
            for one in self.wanted["volumeMounts"]
        }
        if account := self.spec.get("serviceAccountName"):
            files = {
                "token": self.cluster.kubectl("create", "token", account).stdout.strip(),
                "ca.crt": self.cluster.certificate.read_text(),
                "namespace": NAMESPACE,
            }
            # /var/run is a link to /run.
            mounts["/run/secrets/kubernetes.io/serviceaccount"] = (
                self.volume("account", files),
                False,
            )
        return mounts

    def probe(self, name):
        """The probe as a command."""
        ports = {port["name"]: port["containerPort"] for port in self.wanted.get("ports", [])}
        match self.wanted[name]:
            case {"httpGet": {"port": port, "path": path}}:
                return "curl", "-fsS", f"http://127.0.0.1:{ports[port]}{path}"
            case {"tcpSocket": {"port": port}}:
                return "bash", "-c", f": </dev/tcp/127.0.0.1/{ports[port]}"
        return self.wanted[name]["exec"]["command"]

    def wait_until_well(self):
        for name in "startupProbe", "readinessProbe", "livenessProbe":
            if name in self.wanted:
                self.container.wait_until_passes(*self.probe(name))
