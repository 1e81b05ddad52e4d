import { CommandStartupError } from "@shell-next/core";
import type {
  CommandFile,
  InterpreterProcess,
  PathWire,
  PosixEnclosure,
  PosixScope,
  StreamPaths,
} from "@shell-next/native";
import { INPUT_RELAY } from "@shell-next/native";
import { type Notices, type Report, sendingNotice } from "../protocol/report.js";
import {
  compoundRequest,
  type Request,
  scriptRequest,
  simpleRequest,
} from "../protocol/requests.js";
import { quote } from "../syntax/quote.js";
import { keepingStatus } from "../syntax/status.js";
import type { Hints } from "./hints.js";
import { RequestChannel } from "./request-channel.js";
import { ScriptContext } from "./script-context.js";
import { SimpleScripts } from "./simple-scripts.js";
import { checkingUnseenCode } from "./unseen-code.js";

/** What may come with a command. */
export interface RunOptions extends Omit<Notices, "refused" | "kinds" | "unlent"> {
  /** The input of `sn_enter`, if it has a folder or variables of its own. */
  readonly overrides?: string | undefined;
}

/** A script that is to run in the shell itself. */
export interface Script {
  /** Code that must run first, such as that which reads a long script's file. */
  readonly setup: string;
  /** A word that expands to its text. */
  readonly word: string;
  readonly hints: Hints;
  /** The text itself, unless it is long. */
  readonly text?: string;
}

/** One live Bash. It runs one request at a time. */
export class Shell {
  readonly interpreter: InterpreterProcess<PosixEnclosure>;
  readonly requests: RequestChannel;
  readonly file: CommandFile;
  context: ScriptContext = new ScriptContext();
  readonly #wire: PathWire;
  readonly #simple = new SimpleScripts();

  /**
   * Takes over a Bash that has been sent nothing.
   *
   * @param interpreter - The process.
   * @param wire - Its request and reply pipes.
   * @param file - Its command file.
   */
  constructor(interpreter: InterpreterProcess<PosixEnclosure>, wire: PathWire, file: CommandFile) {
    this.interpreter = interpreter;
    this.requests = new RequestChannel(interpreter);
    this.file = file;
    this.#wire = wire;
  }

  /**
   * Follows the next command.
   *
   * @returns The processes that it will start.
   */
  watch(): PosixScope {
    const { enclosure, pid } = this.interpreter;
    const { lastReport } = this.requests;
    return enclosure.watchCommand({
      interpreter: pid,
      serial: lastReport,
      lastPid: this.context.lastJob,
    });
  }

  /**
   * Writes a command's redirections.
   *
   * @param paths - Its streams.
   * @returns The redirections, in the order that gives each file its descriptor without a copy.
   */
  redirect(paths: StreamPaths): string {
    const { folder, machine } = this.interpreter.enclosure;
    // Each is a pipe with a plain name in the private folder, whose path is too long to send each time.
    const word = (path: string): string => `"$sn_private${path.slice(folder.length)}"`;
    let stdin = paths.stdin ? word(paths.stdin) : "/dev/null";
    // The relay is put in the background, or a script's `wait` would wait for it.
    if (paths.stdin && machine.hidesInputEnd) stdin = ` <(\\builtin exec ${INPUT_RELAY} ${stdin}&)`;
    return `<${stdin} >|${word(paths.stdout)} 2>${paths.stderr ? `|${word(paths.stderr)}` : "&1"}`;
  }

  /**
   * Runs code that leaves the shell as it was, such as a subshell.
   *
   * @param code - The code, which goes to the disk, and leaves its status in `PIPESTATUS`.
   * @param options - What comes with it.
   * @returns That status.
   * @throws A `CommandStartupError` if the shell declines the command's folder or a variable.
   */
  async runCompound(code: string, options: RunOptions): Promise<number> {
    return (await this.#run((id) => compoundRequest(id, code, options.overrides), options)).code;
  }

  /**
   * Runs a script in the shell itself, and takes in what it hands on to the next.
   *
   * @param script - The script, which goes to the disk.
   * @param streams - Its redirections.
   * @param options - What comes with it, and whether its EXIT trap is to run when it ends.
   * @returns The report.
   * @throws A `CommandStartupError` if the shell declines the command's folder or a variable.
   */
  async runScript(
    script: Script,
    streams: string,
    options: RunOptions & { readonly isGuarded: boolean },
  ): Promise<Report> {
    const { context } = this;
    const { isGuarded, overrides } = options;
    const verdict = this.#simple.examine(
      isGuarded || !context.allowsSimpleScripts ? undefined : script.text,
    );
    if (verdict.isSimple) {
      const call = { code: context.simplyInShell(script.word), streams, overrides };
      return this.#run((id) => simpleRequest(id, call, context.options), options);
    }
    let { hints } = script;
    let checks = verdict.question ? sendingNotice("kinds", verdict.question) : "";
    if (context.isErrtraceLent && !hints.needsOwnErrtrace)
      checks += checkingUnseenCode(script.text ?? "", context.hints.needsOwnErrtrace);
    const code = script.setup + checks + context.inShell(script.word, hints);
    let answer: string | undefined;
    const report = await this.#run(
      (id) => scriptRequest(id, { code, streams, overrides }, isGuarded),
      {
        kinds(text) {
          answer = text;
        },
        unlent() {
          hints = { ...hints, needsOwnErrtrace: true };
          context.noteCode(hints);
        },
        ...options,
      },
    );
    this.#simple.learn(verdict, answer);
    const repair = context.update(report, hints);
    if (repair) this.interpreter.send(repair);
    return report;
  }

  /**
   * Runs code in the shell, and takes its output exactly. A reply would be decoded as UTF-8.
   *
   * @param code - Writes the code, given the redirection of its output. It must not change the options.
   * @param options - What comes with it.
   * @returns The bytes.
   */
  async capture(code: (redirection: string) => string, options: RunOptions = {}): Promise<Buffer> {
    const chunks: Buffer[] = [];
    const output = await this.interpreter.enclosure.openOutput({
      data: (data) => chunks.push(Buffer.from(data)),
      end: () => {},
    });
    try {
      await this.runCompound(keepingStatus(code(`>|${quote(output.path)}`)), options);
    } finally {
      await output.release();
    }
    return Buffer.concat(chunks);
  }

  /** Kills the shell if it still runs, with no trap run, and frees its pipes and file. Its children live on. */
  async close(): Promise<void> {
    this.requests.close();
    await this.interpreter.child.kill();
    this.#wire.close();
    await this.interpreter.enclosure.machine.removeFile(this.file.path);
  }

  /**
   * Sends a command.
   *
   * @param write - Writes its request.
   * @param notices - Hears what the shell says before the report.
   * @returns The report.
   * @throws A `CommandStartupError` if the shell declines the command's folder or a variable.
   */
  async #run(write: (id: string) => Request, notices: Notices): Promise<Report> {
    let refusal: string | undefined;
    const refused = (text: string): void => {
      refusal = text;
    };
    const report = await this.requests.report(
      (id) => {
        const { file, lines } = write(id);
        this.file.write(file);
        return lines;
      },
      // In the other order, V8 would make a new hidden class for each command, and those grow the heap.
      { refused, ...notices },
    );
    if (refusal !== undefined) throw new CommandStartupError(this.requests.explain(refusal));
    return report;
  }
}
