import { createRequire } from 'node:module'
import { GateInputError, isGateInputError, messageOf } from '../base/errors.ts'
import { unknownName } from '../base/options.ts'
import { describeValue, printableLines } from '../base/text.ts'
import { writeAtomically } from '../formats/files.ts'
import type { Command, Flag, FlagValues } from './command.ts'
import { flagHelp, parseFlags } from './flags.ts'

/** Each is the default export of `commands/NAME.ts`, loaded only when it is run. */
const COMMANDS: Record<string, string> = {
  init: 'Write a Vitest config and a first gate',
  agree: 'Check that two models make the same decisions',
  generations: "Compare two backends' recorded generations",
  compress: "Check that codecs give back every byte of a model's tensors",
  recall: 'Measure recall and cost at long context lengths',
  diff: 'List what differs between two model files, beyond quantization',
  explain: 'Find why two models disagree: a setting, the input, batching or a node',
  repair: 'Write the smallest mix of a candidate and its reference that passes',
  choose: 'Find the smallest of several candidates that agrees with a reference',
  calibrate: 'Propose limits between the measured noise and planted faults',
  merge: 'Join the parts of a gate that ran with MODEL_GATES_SHARD',
  compare: "Compare a run's report with that of its base branch",
}

const COMMON_FLAGS: Record<string, Flag> = {
  out: { value: 'FILE', help: 'Write the JSON result to a file' },
  output: { value: 'FILE', help: 'The same as --out' },
  json: { help: 'Print the JSON result on a terminal too' },
  help: { help: 'Show this help' },
}

/** Resolves to the exit code: 0 when the gate holds, 1 when it fails, 2 on bad input. */
export async function main(args: string[], signal: AbortSignal): Promise<number> {
  try {
    return await dispatch(args, signal)
  } catch (error) {
    console.error(signal.aborted ? 'model-gates: interrupted' : printableLines(messageOf(error)))
    return signal.aborted ? 130 : isGateInputError(error) ? 2 : 1
  }
}

async function dispatch([name, ...args]: string[], signal: AbortSignal): Promise<number> {
  if (name === undefined) throw new GateInputError(overview())
  if (name === '--help' || name === '-h' || name === 'help') return print(overview())
  if (name === '--version')
    return print((createRequire(import.meta.url)('../../package.json') as { version: string }).version)
  if (!Object.hasOwn(COMMANDS, name)) throw unknownName('model-gates', 'command', name, Object.keys(COMMANDS))

  const where = `model-gates ${name}`
  const { default: command } = (await import(`./commands/${name}.js`)) as { default: Command }
  const flags = { ...command.flags, ...COMMON_FLAGS }
  if (args.includes('--help') || args.includes('-h')) {
    const usage = `Usage: ${where} [flags] ${command.positionals ?? ''}`.trimEnd()
    return print([usage, '', `${COMMANDS[name]}.`, '', ...flagHelp(flags)].join('\n'))
  }

  const { values, positionals } = parseFlags(where, args, flags)
  if (positionals.length > 0 && !command.positionals) {
    throw new GateInputError(`${where}: unexpected argument ${describeValue(positionals[0])}`)
  }
  const outputs = [...new Set([values.out, values.output])].filter((path) => typeof path === 'string')
  const result = await command.run(values as FlagValues<Record<string, Flag>>, { positionals, signal, outputs })

  // Printed before the file is written, so that a bad --out does not lose a long run.
  const asJson = Boolean(values.json) || !process.stdout.isTTY
  print(asJson ? JSON.stringify(result.shortJson ?? result.json, null, 2) : result.summary)
  if (asJson) for (const warning of result.warnings ?? []) console.error(`! ${warning}`)
  if (!result.pass && result.failure) console.error(result.failure)
  for (const path of outputs) await writeAtomically(path, `${JSON.stringify(result.json, null, 2)}\n`)
  return result.pass ? 0 : 1
}

function overview(): string {
  const commands = Object.entries(COMMANDS).map(([name, summary]) => `  ${name.padEnd(12)} ${summary}`)
  return [
    'Usage: model-gates COMMAND [flags]',
    '',
    ...commands,
    '',
    'model-gates COMMAND --help lists its flags.',
  ].join('\n')
}

function print(text: string): 0 {
  console.log(text)
  return 0
}
