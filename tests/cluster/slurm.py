"""A real one-node Slurm that lives in a scratch folder and listens on loopback only."""

import ctypes
import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from scratch_project import wait_until
from settings import TIMEOUT

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
DAEMONS = ("munged", "slurmctld", "slurmd")
PROGRAMS = (*DAEMONS, "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun")
PR_SET_PDEATHSIG = 1

# The node claims two GPUs and more cores and memory than it may have, so that the scripts'
# default requests are tested as they are.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr={address} CPUs=32 RealMemory=64000 Gres=gpu:2
PartitionName=test Nodes=localhost Default=YES State=UP
"""


def daemon_address():
    """Under NoInAddrAny the daemons bind to what the host's name resolves to."""
    try:
        return socket.gethostbyname(socket.gethostname())
    except socket.gaierror:
        return ""


def obstacle():
    """Why Slurm cannot run here, if it cannot."""
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]:
        return f"not installed: {', '.join(missing)}"
    if not daemon_address().startswith("127."):
        return "this host's name is not a loopback address, so Slurm would listen on the network"
    return None


def free_ports(count):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def listening_addresses(port):
    """In the kernel's hexadecimal notation."""
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]
    return {row[1][:-5] for row in rows if row[3] == "0A" and int(row[1][-4:], 16) == port}


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        self.ports = free_ports(2)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM", "SBATCH"))}
        self.environment = inherited | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": SEARCH_PATH}

    def ask(self, *command):
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=TIMEOUT
        ).stdout

    def wait_for_empty_queue(self):
        wait_until(lambda: not self.ask("squeue", "-h"), "Slurm's jobs to end")

    def configure(self):
        folder = self.folder
        settings = CONFIGURATION.format(
            folder=folder, address=daemon_address(), ports=self.ports, user=getpass.getuser()
        )
        (folder / "slurm.conf").write_text(settings)
        # Slurm wants a device file for each GPU, and only passes on its number.
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null,/dev/zero Flags=no_gpu_env\n")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        for name in ("state", "spool"):
            (folder / name).mkdir()

    @contextmanager
    def daemon(self, *command):
        """Stopped at the end of the block, or by the kernel if this process is killed."""
        libc = ctypes.CDLL(None)
        log = self.folder / f"{command[0]}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                command,
                env=self.environment,
                stdout=file,
                stderr=file,
                preexec_fn=lambda: libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        try:
            yield
        except Exception:
            print(log.read_text()[-3000:])
            raise
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@contextmanager
def running_slurm():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gpualign-slurm-")))
        folder.chmod(0o755)  # munged refuses a socket that others cannot reach
        slurm = Slurm(folder)
        slurm.configure()
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
        stack.enter_context(slurm.daemon("munged", "--foreground", *options))
        wait_until((folder / "munge.socket").exists, "munged")
        stack.enter_context(slurm.daemon("slurmctld", "-D", "-i"))
        wait_until(lambda: listening_addresses(slurm.ports[0]), "slurmctld")
        stack.enter_context(slurm.daemon("slurmd", "-D", "-N", "localhost"))
        wait_until(lambda: slurm.ask("sinfo", "-h", "-o", "%t").strip() == "idle", "an idle node")
        for port in slurm.ports:
            if listening_addresses(port) != {
                socket.inet_aton(daemon_address())[::-1].hex().upper()
            }:
                raise AssertionError(f"Slurm listens beyond loopback: {listening_addresses(port)}")
        stack.callback(slurm.wait_for_empty_queue)
        stack.callback(slurm.ask, "scancel", "--partition=test")
        yield slurm
