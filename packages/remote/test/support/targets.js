// Real machines for tests, examples and the benchmark: an sshd and a container, both started here.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { tools, toolsFolder } from "../../../../scripts/test/tools.js";

const REPOSITORY = fileURLToPath(new URL("../../../..", import.meta.url));

/** Makes a folder that the host and a target both see. It is outside /tmp, which they do not share. */
export function makeSharedFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync("/var/tmp/remote-test-"));
  fs.chmodSync(folder, 0o755);
  return folder;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Resolves once a child has printed some text, and rejects with its output if it ends first. */
function printed(child, text) {
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => {
        output = (output + data).slice(-4096);
        if (output.includes(text)) resolve();
      });
    }
    child.on("close", () => reject(new Error(output)));
  });
}

/** Looks into a target from outside, through the root folder of its first process. */
function inspector(firstPid) {
  const root = `/proc/${firstPid}/root`;
  const commandLines = () =>
    fs
      .readdirSync(`${root}/proc`)
      .filter(Number)
      .flatMap((pid) => {
        try {
          return [`${pid} ${fs.readFileSync(`${root}/proc/${pid}/cmdline`, "utf8")}`];
        } catch {
          return [];
        }
      });
  const state = () => [...commandLines(), ...fs.readdirSync(`${root}/tmp`)];
  const key = (entry) => entry.split(" ")[0];
  const atStart = new Set(state().map(key));
  /** The processes and temporary files that the target did not start with. */
  const leftovers = () => state().filter((entry) => !atStart.has(key(entry)));
  return { root, commandLines, leftovers };
}

/** Makes a key pair, and returns its public half. */
export function makeKey(path) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path]);
  return fs.readFileSync(`${path}.pub`, "utf8");
}

/**
 * Starts an sshd on a loopback port. Its users are root; `guest`, who may use sudo; `noisy`, whose
 * rc file prints; `csh`, whose login shell is tcsh; and `notty`, who is refused a terminal.
 * `args` name a config with only its own keys.
 */
export async function startSshd() {
  const folder = makeSharedFolder();
  const write = (name, ...lines) => fs.writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
  const port = await freePort();
  const hostKey = makeKey(join(folder, "host_key"));
  write("authorized_keys", makeKey(join(folder, "key")));
  write("known_hosts", `target ${hostKey}`);
  write("sudoers", "Defaults !fqdn, !syslog", "guest ALL=(ALL:ALL) NOPASSWD: ALL");
  write("pam", ...["auth", "account", "session"].map((step) => `${step} required pam_permit.so`));
  write("banner", "Authorized use only.");
  for (const home of ["home", "noisy"]) fs.mkdirSync(join(folder, home));
  write("noisy/.bashrc", "echo Welcome; printf 'no line end'; echo warning >&2");
  write("noisy/.cshrc", "echo Welcome to csh");
  write(
    "passwd",
    `root:*:0:0::${folder}/home:/bin/bash`,
    `guest:*:64010:64010::${folder}/home:/bin/sh`,
    `noisy:*:64011:64011::${folder}/noisy:/bin/bash`,
    `csh:*:64012:64012::${folder}/noisy:${folder}/tcsh`,
    `notty:*:64014:64014::${folder}/home:/bin/sh`,
    "sshd:*:64013:64013::/run/sshd:/bin/false",
  );
  write(
    "sshd_config",
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${folder}/host_key`,
    `AuthorizedKeysFile ${folder}/authorized_keys`,
    "PidFile none",
    "StrictModes no",
    "MaxStartups 200",
    "AcceptEnv *",
    "Match User notty",
    "PermitTTY no",
    "Match User noisy",
    `Banner ${folder}/banner`,
  );
  write(
    "ssh_config",
    "HostName 127.0.0.1",
    `Port ${port}`,
    "User root",
    "HostKeyAlias target",
    `IdentityFile ${folder}/key`,
    "IdentitiesOnly yes",
    "IdentityAgent none",
    `UserKnownHostsFile ${folder}/known_hosts`,
    "GlobalKnownHostsFile /dev/null",
    "SendEnv LANG LC_*",
    // The default key exchange takes ten times the CPU, and the tests log in a thousand times.
    "KexAlgorithms curve25519-sha256",
  );
  // tcsh is copied, since the tools may be in a home folder that only root can enter.
  fs.copyFileSync(tools.tcsh, join(folder, "tcsh"));
  const script = fileURLToPath(new URL("sshd.bash", import.meta.url));
  const namespaces = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const kept = [REPOSITORY, toolsFolder, dirname(process.execPath)];
  const child = spawn("unshare", [...namespaces, "bash", script, folder, tools.sshd, ...kept]);
  const closed = once(child, "close");
  await printed(child, "Server listening");
  const firstPid = fs.readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim();
  return {
    ...inspector(firstPid),
    folder,
    port,
    args: ["-F", join(folder, "ssh_config")],
    async stop() {
      child.stdin.end();
      await closed;
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Fills a root folder with BusyBox, a static Bash and two accounts. */
function makeRootFolder(root) {
  for (const name of ["bin", "etc", "tmp"]) fs.mkdirSync(join(root, name), { recursive: true });
  fs.chmodSync(join(root, "tmp"), 0o1777);
  fs.copyFileSync(tools.busybox, join(root, "bin/busybox"));
  fs.copyFileSync(tools.staticBash, join(root, "bin/bash"));
  for (const applet of execFileSync(tools.busybox, ["--list"], { encoding: "utf8" }).split("\n")) {
    if (applet && applet !== "busybox") fs.symlinkSync("busybox", join(root, "bin", applet));
  }
  fs.writeFileSync(
    join(root, "etc/passwd"),
    "root:x:0:0::/:/bin/sh\nguest:x:64010:64010::/:/bin/sh\n",
  );
}

/**
 * Starts a podman container called `box`, in a store of its own, with no network. `mounts` are the
 * host's paths that it sees too.
 */
export async function startContainer(mounts = []) {
  const folder = makeSharedFolder();
  makeRootFolder(join(folder, "root"));
  const args = [
    ...["--root", `${folder}/store`, "--runroot", `${folder}/run`, "--tmpdir", `${folder}/tmp`],
    ...["--storage-driver", "vfs", "--cgroup-manager", "cgroupfs", "--events-backend", "none"],
    ...["--runtime", "runc"],
  ];
  const podman = (...words) => execFileSync("podman", [...args, ...words], { encoding: "utf8" });
  // Its first process reaps orphans, and ends when this process closes its input.
  const child = spawn("podman", [
    ...[...args, "run", "-i", "--name", "box", "--network", "none"],
    ...["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=4096:4096"],
    ...mounts.flatMap((path) => ["--volume", `${path}:${path}`]),
    ...["--rootfs", join(folder, "root"), "/bin/bash", "-c", "echo started; read -r"],
  ]);
  const closed = once(child, "close");
  await printed(child, "started");
  const halt = async () => {
    child.stdin.end();
    await closed;
  };
  return {
    ...inspector(podman("inspect", "--format", "{{.State.Pid}}", "box").trim()),
    args,
    halt,
    async stop() {
      await halt();
      podman("rm", "--force", "box");
      // podman tidies up after each `exec` in a process of its own, which may still be writing.
      await sleep(300);
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
