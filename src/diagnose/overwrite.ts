import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { GateInputError } from '../base/errors.ts'
import { showPath } from '../formats/files.ts'
import type { AgreementOptions } from '../gates/agreement/options.ts'

/** The files that a gate names: its models with what they read beside them, its cases, and its limits. */
export async function filesOfGate(options: AgreementOptions): Promise<string[]> {
  const { reference, candidate, cases, queries, limits, options: labels } = options
  const identities = [await reference.identity?.(), await candidate.identity?.()]
  const named = [cases, queries, limits, labels].filter((one) => typeof one === 'string')
  return [...identities.flatMap((identity) => identity?.files ?? []), ...named]
}

/** Throws when one of `outputs` is a folder, or one of `inputs` under any name: a link, or another case of its letters. */
export async function refuseOverwrite(where: string, outputs: string[], inputs: string[]): Promise<void> {
  const found = (path: string) => stat(path, { bigint: true }).catch(() => undefined)
  for (const output of outputs) {
    const ours = await found(output)
    if (ours?.isDirectory()) throw new GateInputError(`${where}: ${showPath(output)} is a folder. Name a file.`)
    for (const input of inputs) {
      const theirs = ours && (await found(input))
      if (resolve(output) !== resolve(input) && !(theirs && theirs.ino === ours.ino && theirs.dev === ours.dev))
        continue
      const other = output === input ? '' : ` (${showPath(input)})`
      throw new GateInputError(
        `${where}: it would write over ${showPath(output)}, which is one of its inputs${other}. Give another path.`,
      )
    }
  }
}
