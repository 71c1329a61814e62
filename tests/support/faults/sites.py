"""Places for a lake that can be put back as they were, and whose calls can be spoiled one at a time."""

import copy
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from support.faults import power_cut
from support.flaky_proxy import Fault, FlakyProxy, Request
from support.lake import TARN, Lake
from support.minio import Minio
from support.postgres import Database
from support.postgres_proxy import Loss, PostgresProxy

type Done = subprocess.CompletedProcess[str]
type Command = Sequence[str | Path]

CHANGES = {"create", "write", "truncate", "sync", "rename", "remove"}
# For each fault on disk, the calls at which it leaves something new.
DISK_FAULTS = {
    "error": CHANGES | {"open", "read"},
    "lost-reply": CHANGES,
    "full": {"create", "write"},
    "kill": CHANGES - {"sync"},
    "power-cut": {"sync", "end"},
    "power-cut-keeping-names": {"sync", "rename", "remove", "end"},
}


class DiskSite:
    """Tables on disk and a SQLite catalog."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "disk"
        self.root.mkdir()
        self.lake = Lake(self.root / "lake")

    def save(self) -> None:
        shutil.copytree(self.root, self.folder / "saved")

    def reset(self) -> None:
        shutil.rmtree(self.root)
        shutil.copytree(self.folder / "saved", self.root)

    def survey(self, command: Command) -> tuple[Done, dict[str, dict[int, str]]]:
        """Runs it unharmed. For each fault, gives the numbers and names of the calls that it could spoil."""
        log = self.folder / "calls"
        done = self._run(command, FAULT_LOG=str(log))
        calls = [*log.read_text().replace(f"{self.root}/", "").splitlines(), "end"]
        return done, {
            fault: {number: call for number, call in enumerate(calls) if call.split()[0] in kinds}
            for fault, kinds in DISK_FAULTS.items()
        }

    def run_spoiled(self, command: Command, fault: str, number: int) -> Done:
        if not fault.startswith("power-cut"):
            return self._run(command, FAULT_KIND=fault, FAULT_AT=str(number))
        synced = self.folder / "synced"
        power_cut.note_all_synced(self.root, synced)
        done = self._run(command, FAULT_KIND="kill", FAULT_AT=str(number), FAULT_SYNCED=str(synced))
        drop = power_cut.drop_all_unsynced if fault == "power-cut" else power_cut.drop_unsynced_bytes
        drop(self.root, synced)
        return done

    def stored_bytes(self) -> dict[str, bytes]:
        return {str(path): path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def _run(self, command: Command, **variables: str) -> Done:
        lake = copy.copy(self.lake)
        lake.env = lake.env | variables
        lake.env |= {"LD_PRELOAD": str(TARN.parent / "disk_faults.so"), "FAULT_ROOT": str(self.root)}
        return lake.run(*command, status=None)


class S3Site(DiskSite):
    """Tables on MinIO. No request is tried twice, so that each fault reaches Tarn's own code."""

    def __init__(self, folder: Path, minio: Minio, proxy: FlakyProxy) -> None:
        super().__init__(folder)
        self.minio, self.proxy = minio, proxy
        self.lake = minio.new_lake(self.lake.path, endpoint=proxy.endpoint, max_attempts=1)
        self.bucket = self.lake.settings["storage"]["location"].split("/")[2]
        self.saved: dict[str, bytes] = {}

    def save(self) -> None:
        super().save()
        self.saved = self._objects()

    def reset(self) -> None:
        super().reset()
        present = self._objects()
        for key in present.keys() - self.saved.keys():
            self.minio.client.delete_object(Bucket=self.bucket, Key=key)
        for key, body in self.saved.items() - present.items():
            self.minio.client.put_object(Bucket=self.bucket, Key=key, Body=body)

    def survey(self, command: Command) -> tuple[Done, dict[str, dict[int, str]]]:
        done, requests = self._run_with(command, None, 0)
        calls = {number: f"{request.method} {request.target}" for number, request in enumerate(requests)}
        return done, {fault.name: calls for fault in (Fault.INTERNAL_ERROR, Fault.LOST_RESPONSE)}

    def run_spoiled(self, command: Command, fault: str, number: int) -> Done:
        return self._run_with(command, Fault[fault], number)[0]

    def stored_bytes(self) -> dict[str, bytes]:
        return super().stored_bytes() | self._objects()

    def _run_with(self, command: Command, fault: Fault | None, number: int) -> tuple[Done, list[Request]]:
        requests: list[Request] = []

        def plan(request: Request, _attempt: int) -> Fault | None:
            requests.append(request)
            return fault if len(requests) == number + 1 else None

        self.proxy.plan = plan
        done = self.lake.run(*command, status=None)
        self.proxy.plan = lambda _request, _attempt: None
        return done, requests

    def _objects(self) -> dict[str, bytes]:
        get = self.minio.client.get_object
        return {key: get(Bucket=self.bucket, Key=key)["Body"].read() for key in self.minio.keys(self.bucket)}


class PostgresSite(DiskSite):
    """The catalog on PostgreSQL, whose connection breaks at a request or at its reply."""

    def __init__(self, folder: Path, server: Database, proxy: PostgresProxy) -> None:
        super().__init__(folder)
        self.server, self.proxy = server, proxy
        self.database = server.new_database()
        self.use_postgres()

    def use_postgres(self) -> None:
        self.database.keep_catalog_of(self.lake, port=self.proxy.port, sslmode="disable")

    def use_sqlite(self) -> None:
        del self.lake.settings["catalog"]
        self.lake.configure()

    def save(self) -> None:
        super().save()
        self.server.run(f"CREATE DATABASE {self.database.name}_saved TEMPLATE {self.database.name}")

    def reset(self) -> None:
        super().reset()
        name = self.database.name
        self.server.run(f"DROP DATABASE {name} WITH (FORCE); CREATE DATABASE {name} TEMPLATE {name}_saved")

    def survey(self, command: Command) -> tuple[Done, dict[str, dict[int, str]]]:
        self.proxy.messages.clear()
        done = self.lake.run(*command, status=None)
        return done, {loss.name: dict.fromkeys(range(self.proxy.messages[loss]), "message") for loss in Loss}

    def run_spoiled(self, command: Command, fault: str, number: int) -> Done:
        self.proxy.lose(Loss[fault], after=number, only_commits=False)
        done = self.lake.run(*command, status=None)
        self.proxy.mend()
        return done
