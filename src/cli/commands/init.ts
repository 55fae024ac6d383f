import { existsSync } from 'node:fs'
import { isAbsolute, relative, sep } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { describeValue, plural, printable } from '../../base/text.ts'
import { installCommand } from '../../formats/peer.ts'
import { parseColumns, parseOptions } from '../case-flags.ts'
import { defineCommand, type Flag, type FlagValues } from '../command.ts'
import { GATE_FLAGS } from '../gate-flags.ts'
import { gateSource } from '../init/gate-source.ts'
import { fitGate, type GateWish, type OwnGate } from '../init/own-gate.ts'
import { findConfig, folderWith, gateFileFor, isInstalled, isModulePackage, textOf, writeNew } from '../init/project.ts'
import { CONFIG, PLAIN_GATE, probeGate } from '../init/starter-files.ts'
import { TASK_NAMES } from '../init/task.ts'
import { workflowHere } from '../init/workflow-file.ts'
import { WORKFLOW_PATH } from '../workflow.ts'

const WHERE = 'model-gates init'

const MODEL_FLAGS = {
  reference: { value: 'MODEL', help: 'The model to agree with. The same as the first argument' },
  candidate: { value: 'MODEL', help: 'The model under test. The same as the second' },
  cases: { value: 'FILE', help: 'Your cases. The same as the third (default: a few made-up ones)' },
  task: {
    value: 'NAME',
    rule: is.oneOf(...TASK_NAMES),
    help: `${TASK_NAMES.join(', ')} (default: what the models do)`,
  },
  preset: { ...GATE_FLAGS.preset, help: 'The starting limits (default: by how the weights are stored)' },
  columns: GATE_FLAGS.columns,
  options: GATE_FLAGS.options,
  'expected-as': GATE_FLAGS['expected-as'],
  queries: { ...GATE_FLAGS.queries, help: 'For an embedding model: texts that search the cases' },
  tokenizer: GATE_FLAGS.tokenizer,
} as const satisfies Record<string, Flag>

export default defineCommand({
  positionals: '[REFERENCE CANDIDATE [CASES]]',
  flags: { ...MODEL_FLAGS, workflow: { help: 'Also write a GitHub Actions workflow that comments on pull requests' } },

  async run(flags, { positionals, signal }) {
    const wish = readWish(flags, positionals)
    const workflow = flags.workflow ? workflowHere() : undefined
    const gate = wish && (await fitGate(wish, signal))
    const config = findConfig()
    const configText = config === undefined ? '' : await textOf(config)
    const hasPlugin = configText.includes('vitest-model-gates/plugin')
    // A starter gate beside real ones would pass a release by itself.
    const onlyWorkflow = workflow && !gate && hasPlugin
    const runtime = ['node-llama-cpp', 'onnxruntime-node'].find((name) => isInstalled(name))
    const source = gate ? gateSource(gate) : runtime ? probeGate(runtime) : PLAIN_GATE
    const gateFile = gate ? await gateFileFor(source) : 'model-gates.test.ts'
    const files = {
      // `.mts` is a module whatever the package's type is.
      ...(config === undefined && { [(await isModulePackage()) ? 'vitest.config.ts' : 'vitest.config.mts']: CONFIG }),
      ...(!onlyWorkflow && { [gateFile]: source }),
      ...(workflow && { [WORKFLOW_PATH]: workflow.text }),
    }

    const written: string[] = []
    const kept = config === undefined ? [] : [config]
    for (const [name, text] of Object.entries(files)) {
      if (await writeNew(name, text)) written.push(name)
      else kept.push(name)
    }

    const needsPlugin = config !== undefined && !hasPlugin
    const needsIgnoring = folderWith('.git') && !(await textOf('.gitignore')).includes('model-gates-report')
    const next = [
      !isInstalled('vitest') && `Install Vitest: ${installCommand('vitest')}`,
      needsPlugin &&
        `In ${config}, import { modelGates } from 'vitest-model-gates/plugin', and add modelGates() to plugins`,
      !onlyWorkflow &&
        /\binclude\s*:/.test(configText) &&
        `If test.include in ${config} does not match ${gateFile}, add it there`,
      needsIgnoring && 'Add model-gates-report/ and .model-gates-resume/ to .gitignore',
      gate && !gate.inputs.cases && `Put your own cases in ${gateFile}: a pass on made-up ones says little`,
      !onlyWorkflow && `Run the gate: npx vitest run ${gateFile.replace('.test.ts', '')}`,
      gate &&
        gate.preset !== 'port' &&
        'A preset is only a start. Tighten it to what your users can bear, and see what it lets through with MODEL_GATES_FAULTS=1',
      workflow && written.includes(WORKFLOW_PATH) && `Commit the workflow. ${printable(workflow.why, 300)}`,
    ].filter((step) => typeof step === 'string')
    const summary = [
      ...(gate ? [...describeGate(gate), ''] : []),
      ...written.map((name) => `Wrote ${name}`),
      ...kept.map((name) => `Kept ${name} as it is`),
      '',
      'Next:',
      ...next.map((step, at) => `  ${at + 1}. ${step}`),
    ]
    const chosen = gate && { task: gate.task, preset: gate.preset, cases: gate.count, notes: gate.notes }
    return {
      pass: true,
      json: { written, kept, next, ...chosen },
      summary: summary.join('\n'),
      warnings: gate?.notes ?? [],
    }
  },
})

/** `undefined` when no model is named. */
function readWish(flags: FlagValues<typeof MODEL_FLAGS>, positionals: string[]): GateWish | undefined {
  const left = [...positionals]
  const [reference, candidate, cases] = (['reference', 'candidate', 'cases'] as const).map(
    (name) => flags[name] ?? left.shift(),
  )
  if (left.length > 0) throw new GateInputError(`${WHERE}: unexpected argument ${describeValue(left[0])}`)
  if (!reference || !candidate) {
    if (positionals.length === 0 && !Object.keys(MODEL_FLAGS).some((name) => name in flags)) return undefined
    throw new GateInputError(
      `${WHERE}: give two models, the one you trust and then the one to test, as in: init model.onnx model_int8.onnx cases.csv`,
    )
  }
  return {
    reference: portable(reference),
    candidate: portable(candidate),
    cases: cases && portable(cases),
    queries: flags.queries && portable(flags.queries),
    tokenizer: flags.tokenizer && portable(flags.tokenizer),
    task: flags.task as GateWish['task'],
    preset: flags.preset as GateWish['preset'],
    columns: flags.columns ? parseColumns(WHERE, flags.columns) : undefined,
    options: flags.options && parseOptions(flags.options),
    expectedAs: flags['expected-as'] as GateWish['expectedAs'],
  }
}

/** A path within the project, written so that it holds in every checkout. */
function portable(path: string): string {
  if (!existsSync(path)) return path
  const within = relative('.', path)
  return (isAbsolute(within) || within.split(sep)[0] === '..' ? path : within || '.').replaceAll(sep, '/')
}

function describeGate({ task, preset, why, count, inputs, samples, notes }: OwnGate): string[] {
  const from = inputs.cases ? `, from ${printable(inputs.cases, 200)}` : samples ? ', made up' : ' of seeded numbers'
  return [
    `Task    ${task}, since ${why.task}`,
    `Limits  the preset ${preset}, since ${why.preset}`,
    `Cases   ${plural(count, task === 'texts' ? 'text' : 'case')}${from}`,
    ...notes.map((note) => `! ${note}`),
  ]
}
