import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { compareProvenance, provenanceOf } from '../../../../src/backends/provenance.ts'
import { approved, python, recorded, runBackendAgreement } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'
import { scriptWith, without } from '../../../support/python.ts'

const noPython = without()
beforeEach(({ skip }) => {
  skip(...noPython)
  return vi.spyOn(console, 'warn').mockImplementation(() => {}).mockRestore
})

const FIRST_RELEASE = join(import.meta.dirname, '..', 'recorded', 'data', 'first-release')
const input = { state: 'x', options: ['a', 'b'].map((key) => ({ key, label: key })) }

function setUp() {
  const folder = scratch()
  cpSync(FIRST_RELEASE, folder, { recursive: true })
  const backend = python({ script: join(folder, 'classifier.py'), options: { checkpoint: 'best.txt' } })
  return { folder, open: (name: string, mode) => opened(recorded(backend, join(folder, name), { mode })) }
}

/** Installs a package that fails when it is imported. */
function install(folder: string, name: string, version: string): void {
  mkdirSync(join(folder, `${name}-0.dist-info`), { recursive: true })
  writeFileSync(join(folder, `${name}-0.dist-info`, 'METADATA'), `Name: ${name}\nVersion: ${version}\n`)
  writeFileSync(join(folder, `${name}.py`), 'raise SystemExit(1)')
}

test("a script's recording does not outlive its checkpoint, and says so where that is absent", async () => {
  const { folder, open } = setUp()
  await (await open('new.jsonl', 'record')).classify(input)
  expect((await open('new.jsonl', 'replay')).unverified).toEqual([])
  expect(readFileSync(join(folder, 'new.jsonl'), 'utf8')).not.toContain(folder)
  writeFileSync(join(folder, 'best.txt'), '0.25')
  await expect(open('new.jsonl', 'replay')).rejects.toThrow('is stale: the file was best.txt')
  rmSync(join(folder, 'best.txt'))
  expect((await open('new.jsonl', 'replay')).unverified).toEqual(['best.txt is absent, so its hash was not checked'])
})

test("the first release's recording of a script opens, and notes what it lacks", async () => {
  const { classify, unverified } = await setUp().open('script.jsonl', 'replay')
  expect(await classify(input)).toEqual([0.75, 0.25])
  expect(unverified).toEqual([
    expect.stringContaining('did not hash best.txt'),
    expect.stringContaining('kept no version of python'),
  ])
})

test("a script's identity has its own modules, its packages' versions and its model's folder", async () => {
  const folder = scratch({
    'worker.py': 'import json, math, loose\nfrom lib import head\n',
    'lib/__init__.py': '',
    'lib/head.py': 'from . import body',
    'lib/body.py': 'def load():\n    import engine',
    'run/model.safetensors': 'weights',
    'outputs/a.csv': '',
    'train.log': '',
  })
  const site = scratch({ 'loose.py': '' })
  install(site, 'engine', '1.0+cpu')
  const options = { model: 'run', out: 'outputs', log: 'train.log', hub: 'owner/repo', mode: 'fast' }
  const backend = python({ script: join(folder, 'worker.py'), options, env: { PYTHONPATH: site } })
  const identity = await backend.identity!()
  expect(identity).toMatchObject({
    runtime: expect.stringMatching(/^python 3\.\d+, engine 1\.0$/),
    files: ['worker.py', 'run', 'lib/__init__.py', 'lib/body.py', 'lib/head.py'].map((name) => join(folder, name)),
    unseen: ['outputs', 'train.log', 'owner/repo', 'the module loose', 'the values of env'],
  })

  const then = await provenanceOf(identity)
  const since = async () => compareProvenance(then, await provenanceOf(await backend.identity!()))
  install(site, 'engine', '2.0')
  expect((await since()).changed).toEqual([expect.stringMatching(/engine 1.0, and is now .*engine 2.0/)])
  rmSync(site, { recursive: true })
  expect(await since()).toEqual({ changed: [], unverified: [expect.stringContaining('engine was not found')] })
})

test("a ready-made worker gives its packages' versions, which the first release's record lacks", async () => {
  const site = scratch()
  for (const name of ['transformers', 'torch', 'tokenizers', 'coremltools']) install(site, name, '9.1')
  const options = { model: 'folder', env: { PYTHONPATH: site } }
  expect((await python.coreml(options).identity!()).runtime).toBe('coremltools 9.1')
  const now = await provenanceOf(await python.transformers(options).identity!())
  expect(now.runtime).toBe('transformers 9.1, torch 9.1, tokenizers 9.1')
  const first = { runtime: 'transformers', files: now.files, settings: { dtype: 'float32' } }
  expect(compareProvenance(first, now)).toEqual({
    changed: [],
    unverified: expect.arrayContaining([expect.stringContaining('kept no version of transformers')]),
  })
})

test('a value of env that a refusal repeats is in no recording or approved answer', async () => {
  const script = scriptWith(`import os
from model_gates import DoesNotFitError, serve
def classify(state, options):
    if state == "long":
        raise DoesNotFitError("too long for " + os.environ["ACCOUNT"])
    return [0.75, 0.25]
serve(lambda context: {"classify": classify})`)
  const paths = ['approved.jsonl', 'recording.jsonl'].map((name) => join(scratch(), name))
  const { pass } = await runBackendAgreement({
    reference: approved(paths[0]!, { update: true }),
    candidate: recorded(python({ script, env: { ACCOUNT: 'made-up-secret-123' } }), paths[1]!, { mode: 'record' }),
    cases: ['x', 'long'].map((state) => ({ state, options: ['a', 'b'] })),
  })
  expect(pass).toBe(true)
  for (const text of paths.map((path) => readFileSync(path, 'utf8')))
    expect([text.includes('too long for'), text.includes('made-up')]).toEqual([true, false])
})
