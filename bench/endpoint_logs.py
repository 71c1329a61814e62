"""Windows events as varied as a fleet's: Sysmon, Security and PowerShell, with a few attacks among them."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random

from bench.json_logs import SECURITY, SYSMON, Arrivals, Record

POWERSHELL = {
    "SourceName": "Microsoft-Windows-PowerShell",
    "Channel": "Microsoft-Windows-PowerShell/Operational",
}
SYSTEM = "C:\\Windows\\System32\\"
APPS = "C:\\Program Files\\"
SHELL = SYSTEM + "WindowsPowerShell\\v1.0\\powershell.exe"
EVENTS_PER_ATTACK = 1000

# A program, its parent and its arguments. Each of {n}, {hex}, {guid}, {user} and {app} varies.
LAUNCHES = [
    (SYSTEM + "svchost.exe", SYSTEM + "services.exe", "-k netsvcs -p -s Service{app}"),
    (SYSTEM + "conhost.exe", SYSTEM + "cmd.exe", "0xffffffff -ForceV1"),
    (SYSTEM + "dllhost.exe", SYSTEM + "svchost.exe", "/Processid:{guid}"),
    (SYSTEM + "taskhostw.exe", SYSTEM + "svchost.exe", "{guid}"),
    (
        SYSTEM + "cmd.exe",
        APPS + "Vendor{app}\\agent.exe",
        '/d /s /c ""C:\\Jobs\\{hex}\\run.cmd" --batch {n}"',
    ),
    (SYSTEM + "reg.exe", SYSTEM + "cmd.exe", 'query "HKLM\\SOFTWARE\\Vendor{app}\\Setup" /v Build{n}'),
    (
        SYSTEM + "rundll32.exe",
        SYSTEM + "svchost.exe",
        SYSTEM + "shell32.dll,SHCreateLocalServerRunDll {guid}",
    ),
    (SYSTEM + "msiexec.exe", SYSTEM + "msiexec.exe", "-Embedding {hex}{hex} E Global\\MSI0000"),
    (
        SYSTEM + "SearchProtocolHost.exe",
        SYSTEM + "SearchIndexer.exe",
        'Global\\UsGthrFltPipe{n} Global\\UsGthrCtrlFltPipe{n} 1 -{n} "Software\\Microsoft\\Windows Search"'
        ' "C:\\ProgramData\\Microsoft\\Search\\Data\\Temp\\usgthrsvc" "DownLevelDaemon"',
    ),
    (
        SHELL,
        APPS + "Vendor{app}\\agent.exe",
        '-NoLogo -NonInteractive -File "C:\\Program Files\\Vendor{app}\\Scripts\\inventory-{hex}.ps1"'
        " -Server https://manage.example.com/api/devices/{n} -Owner {user} -TimeoutSeconds 300",
    ),
    (
        APPS + "Google\\Chrome\\Application\\chrome.exe",
        APPS + "Google\\Chrome\\Application\\chrome.exe",
        "--type=renderer --lang=en-GB --device-scale-factor=1.25 --num-raster-threads=4"
        " --enable-main-frame-before-activation --renderer-client-id={n} --time-ticks-at-unix-epoch=-{n}{n}"
        " --launch-time-ticks={n} --field-trial-handle={n},i,{n}{n},262144 --variations-seed-version={hex}"
        " --mojo-platform-channel-handle={n} /prefetch:1",
    ),
    (
        APPS + "Microsoft Office\\root\\Office16\\WINWORD.EXE",
        "C:\\Windows\\explorer.exe",
        '/n "C:\\Users\\{user}\\Documents\\Übersicht für März {n}.docx" /o ""',
    ),
    (
        APPS + "Git\\cmd\\git.exe",
        SHELL,
        "-C C:\\Users\\{user}\\source\\app{app} diff --name-only {hex}..{hex}",
    ),
    (
        APPS + "Java\\jdk-21\\bin\\java.exe",
        APPS + "Vendor{app}\\agent.exe",
        "-Xmx2g -Dfile.encoding=UTF-8 -Djob={guid} -classpath C:\\Apps\\app{app}\\lib\\core.jar;"
        "C:\\Apps\\app{app}\\lib\\http-client.jar;C:\\Apps\\app{app}\\conf com.example.Worker --shard {n}",
    ),
    (APPS + "Vendor{app}\\updater.exe", SYSTEM + "svchost.exe", "/check /session {guid} /source scheduler"),
]
# By the id of a SigmaHQ rule that must match each such launch, and nothing else.
ATTACKS = {
    "c947b146-0abc-4c87-9c64-b17e9d7274a2": (
        SYSTEM + "vssadmin.exe",
        SYSTEM + "cmd.exe",
        "delete shadows /all /quiet",
    ),
    "19b08b1c-861d-4e75-a1ef-ea0c1baf202b": (
        SYSTEM + "certutil.exe",
        SYSTEM + "cmd.exe",
        "-urlcache -f http://example.com/{hex} {hex}.exe",
    ),
    "646ea171-dded-4578-8a4d-65e9822892e3": (
        SYSTEM + "rundll32.exe",
        SHELL,
        SYSTEM + "comsvcs.dll, MiniDump {n} C:\\Temp\\{hex}.bin full",
    ),
    "fd877b94-9bb5-4191-bb25-d79cbd93c167": (
        SYSTEM + "reg.exe",
        SYSTEM + "cmd.exe",
        "save hklm\\sam C:\\Users\\Public\\{hex}",
    ),
}
LIBRARIES = ["ntdll", "kernel32", "KernelBase", "combase", "rpcrt4", "ole32", "bcrypt", "ws2_32", "sechost"]
KEYS = [
    "HKLM\\System\\CurrentControlSet\\Services\\bam\\State\\UserSettings\\S-1-5-21-1-2-3-{n}\\SequenceNumber",
    "HKU\\S-1-5-21-1-2-3-{app}\\Software\\Microsoft\\Windows\\CurrentVersion\\Explorer\\SessionInfo\\{guid}",
    "HKLM\\SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Notifications\\Data\\{hex}",
    "HKLM\\SOFTWARE\\Vendor{app}\\Agent\\LastContact",
]
FILES = [
    "C:\\Users\\{user}\\AppData\\Local\\Google\\Chrome\\User Data\\Default\\Cache\\Cache_Data\\f_{hex}",
    "C:\\Users\\{user}\\AppData\\Local\\Temp\\{guid}.tmp",
    "C:\\ProgramData\\Vendor{app}\\Logs\\agent-{n}.log",
]
SCRIPT = [
    "$report{n} = Get-Content -Path 'C:\\Reports\\{hex}.json' | ConvertFrom-Json",
    "foreach ($row in $rows) {{ if ($row.Owner -eq '{user}') {{ $total += $row.Size * {n} }} }}",
    "Write-Verbose ('Checked the package {guid} of Vendor{app} in ' + $watch.ElapsedMilliseconds + ' ms')",
    "try {{ $result = Measure-Object -InputObject $sizes -Sum }} catch {{ Write-Error $_; exit {app} }}",
]


class Scene:
    """The varying parts of one event."""

    def __init__(self, rng: Random, address: str) -> None:
        self.rng, self.address = rng, address
        self.user, self.app = f"user{int(2000 ** rng.random())}", int(400 ** rng.random())

    def __getitem__(self, name: str) -> object:
        match name:
            case "n":
                return self.rng.randrange(10**7)
            case "hex":
                return f"{self.rng.getrandbits(48):012x}"
            case "guid":
                return f"{{{uuid.UUID(int=self.rng.getrandbits(128))}}}"
        return getattr(self, name)

    def fill(self, *choices: str) -> str:
        return self.rng.choice(choices).format_map(self)

    def image(self) -> str:
        return self.fill(self.rng.choice(LAUNCHES)[0])

    def process(self, image: str = "") -> Record:
        ids = {"ProcessGuid": self["guid"], "ProcessId": str(4 * self.rng.randrange(5000))}
        return ids | {"Image": image or self.image(), "User": f"CORP\\{self.user}"}

    def binary(self, path: str) -> Record:
        name, version = path.rpartition("\\")[2], f"10.0.26100.{int(30 ** self.rng.random())}"
        digest = hashlib.sha512((path + version).encode()).hexdigest().upper()
        maker = "Microsoft Corporation" if path.startswith(SYSTEM) else "Example Software"
        return {
            "FileVersion": version,
            "Description": f"{name.partition('.')[0].title()} component",
            "Product": f"{maker} suite",
            "Company": maker,
            "OriginalFileName": name.upper(),
            "Hashes": f"MD5={digest[:32]},SHA256={digest[32:96]},IMPHASH={digest[96:]}",
        }


def launch(scene: Scene, what: tuple[str, str, str] | None = None) -> Record:
    image, parent, arguments = map(scene.fill, what or scene.rng.choice(LAUNCHES))
    parents = [words for program, _, words in LAUNCHES if program == parent] or ["/service"]
    return (
        scene.process(image)
        | scene.binary(image)
        | {
            "CommandLine": f'"{image}" {arguments}',
            "CurrentDirectory": scene.fill(SYSTEM, "C:\\Users\\{user}\\"),
            "LogonId": hex(scene.rng.getrandbits(24)),
            "IntegrityLevel": scene.fill("Medium", "Medium", "High"),
            "ParentProcessGuid": scene["guid"],
            "ParentProcessId": str(4 * scene.rng.randrange(5000)),
            "ParentImage": parent,
            "ParentCommandLine": f'"{parent}" {scene.fill(*parents)}',
            "ParentUser": f"CORP\\{scene.user}",
        }
    )


def connection(scene: Scene) -> Record:
    source = {"SourceIp": scene.address, "SourcePort": str(scene.rng.randrange(49152, 65536))}
    target = {"DestinationIp": f"10.{scene.app % 256}.{scene.rng.randrange(256)}.7", "DestinationPort": "443"}
    name = {"DestinationHostname": scene.fill("-", "app{app}.example.com")}
    program = scene.process(scene.fill(APPS + "Vendor{app}\\agent.exe"))
    return program | {"Protocol": "tcp", "Initiated": "true"} | source | target | name


def library(scene: Scene) -> Record:
    path = scene.fill(*(f"{SYSTEM}{name}.dll" for name in LIBRARIES), APPS + "Vendor{app}\\core.dll")
    signature = {"Signed": "true", "Signature": "Microsoft Windows", "SignatureStatus": "Valid"}
    return scene.process() | {"ImageLoaded": path} | scene.binary(path) | signature


def access(scene: Scene) -> Record:
    frames = (f"{SYSTEM}{name}.dll+{scene.rng.getrandbits(16):x}" for name in LIBRARIES[: 3 + scene.app % 6])
    source = {"SourceProcessGUID": scene["guid"], "SourceImage": scene.image()}
    target = {"TargetProcessGUID": scene["guid"], "TargetImage": scene.image()}
    return source | target | {"GrantedAccess": scene.fill("0x1000", "0x1400"), "CallTrace": "|".join(frames)}


def setting(scene: Scene) -> Record:
    value = {"TargetObject": scene.fill(*KEYS), "Details": scene.fill("DWORD (0x{n:08x})", "Binary Data")}
    return scene.process() | {"EventType": "SetValue"} | value


def logon(scene: Scene) -> Record:
    target = {"TargetUserSid": f"S-1-5-21-1-2-3-{scene.user[4:]}", "TargetUserName": scene.user}
    how = {"LogonType": "3", "LogonProcessName": "Kerberos", "AuthenticationPackageName": "Kerberos"}
    origin = {"IpAddress": f"10.0.{scene.app % 256}.9", "IpPort": str(scene.rng.randrange(49152, 65536))}
    return (
        target | {"TargetDomainName": "CORP", "TargetLogonId": hex(scene.rng.getrandbits(28))} | how | origin
    )


def script(scene: Scene) -> Record:
    text = "\r\n".join(scene.fill(*SCRIPT) for _ in range(int(60 ** scene.rng.random())))
    return {
        "MessageNumber": "1",
        "MessageTotal": "1",
        "ScriptBlockText": text,
        "ScriptBlockId": scene["guid"],
    }


# Each kind of event, and how many of a hundred are of it. Launches have half of all the rules.
KINDS: list[tuple[dict[str, str], int, Callable[[Scene], Record], int]] = [
    (SYSMON, 1, launch, 30),
    (SYSMON, 3, connection, 10),
    (SYSMON, 7, library, 12),
    (SYSMON, 10, access, 10),
    (SYSMON, 11, lambda scene: scene.process() | {"TargetFilename": scene.fill(*FILES)}, 10),
    (SYSMON, 13, setting, 15),
    (SYSMON, 22, lambda scene: scene.process() | {"QueryName": scene.fill("{hex}.example.com")}, 5),
    (SECURITY, 4624, logon, 6),
    (POWERSHELL, 4104, script, 2),
]


def endpoint_files(rng: Random, arrivals: Arrivals, truth: Counter[str]) -> dict[str, str]:
    lines = []
    kinds = rng.choices(KINDS, [kind[3] for kind in KINDS], k=len(arrivals))
    for number, ((time, address), kind) in enumerate(zip(arrivals, kinds, strict=True)):
        scene = Scene(rng, address)
        if number % EVENTS_PER_ATTACK == 0:
            rule = rng.choice(list(ATTACKS))
            truth[rule] += 1
            origin, event_id, data = SYSMON, 1, launch(scene, ATTACKS[rule])
        else:
            origin, event_id, data = kind[0], kind[1], kind[2](scene)
        system = {
            "Hostname": f"ws{rng.randrange(500)}.example.com",
            "TimeCreated": datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds"),
            "EventID": event_id,
            "Message": "\r\n".join(f"{name}: {value}" for name, value in data.items()),
        }
        lines.append(json.dumps(origin | system | data) + "\n")
    return {"{}.json": "".join(lines)}
