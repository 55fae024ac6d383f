import { hash } from 'node:crypto'
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { compareProvenance, provenanceOf } from '../../../src/backends/provenance.ts'
import { approved, onnx, openaiCompatible, python, recorded, runBackendAgreement } from '../../../src/core.ts'
import { describeMaker } from '../../../src/matchers/baseline/made-by.ts'
import { opened } from '../../support/backends.ts'
import { scratch } from '../../support/project.ts'

beforeEach(() => vi.spyOn(console, 'warn').mockImplementation(() => {}).mockRestore)

const input = { state: 'x', options: ['a', 'b'].map((key) => ({ key, label: key })) }
/** The backend's own identity, with an answer that needs no server or interpreter. */
const answering = (backend) => ({ ...backend, open: () => ({ classify: () => [0.75, 0.25] }) })
const server = (more: object) => openaiCompatible({ baseUrl: 'http://127.0.0.1:8080/v1', model: 'm', ...more })
const NO_PYTHON = { python: join(import.meta.dirname, 'no-such-python') }

const SECRET = 'hunter2-0123456789'
const KEEPERS = {
  apiKey: (secret) => server({ apiKey: secret }),
  'apiKey again in the path': (secret) => server({ apiKey: secret, baseUrl: `http://127.0.0.1:8080/${secret}/v1` }),
  'another key in the path': (secret) => server({ baseUrl: `http://127.0.0.1:8080/sk-${secret}-0123456789/v1` }),
  'a key in extraBody': (secret) => server({ extraBody: { api_key: secret } }),
  'a nested one': (secret) => server({ extraBody: { metadata: { headers: { Authorization: `Bearer ${secret}` } } } }),
  'apiKey again in extraBody': (secret) => server({ apiKey: secret, extraBody: { user: secret } }),
  'a value of env': (secret) => python({ script: 'a.py', env: { X: secret }, options: { x: secret }, ...NO_PYTHON }),
  "a script's password": (secret) => python({ script: 'a.py', options: { db: { password: secret } }, ...NO_PYTHON }),
  'one in a URL': (secret) =>
    python({ script: 'a.py', options: { url: `https://me:${secret}@example.com/m?sig=${secret}` }, ...NO_PYTHON }),
  "a hub's token": (secret) => python.transformers({ model: 'folder', modelOptions: { token: secret }, ...NO_PYTHON }),
}

async function stored(backend): Promise<string> {
  const folder = scratch()
  const [recording, answers] = [join(folder, 'recording.jsonl'), join(folder, 'approved.jsonl')]
  const result = await runBackendAgreement({
    reference: approved(answers, { update: true }),
    candidate: recorded(answering(backend), recording, { mode: 'record' }),
    cases: [{ state: 'x', options: ['a', 'b'] }],
  })
  const files = [recording, answers].map((path) => readFileSync(path, 'utf8'))
  return JSON.stringify([files, result, await describeMaker({ backend })])
}

test.for(Object.entries(KEEPERS))(
  '%s is in no identity or stored file, and a new one is no change',
  async ([, make]) => {
    const [identity, other] = [await make(SECRET).identity!(), await make('another-secret').identity!()]
    expect(JSON.stringify(identity) + (await stored(make(SECRET)))).not.toContain(SECRET)
    expect(compareProvenance(await provenanceOf(identity), await provenanceOf(other)).changed).toEqual([])
  },
)

test("a secret in the identity of a user's own backend is not stored", async () => {
  const text = await stored({ name: 'mine', identity: () => ({ settings: { apiKey: SECRET, eos_token: '</s>' } }) })
  expect([text.includes(SECRET), text.includes('</s>')]).toEqual([false, true])
})

test('a text under any other name in extraBody is stored as a hash, and a change in it is still seen', async () => {
  const madeBy = async (extraBody) => provenanceOf(await server({ extraBody }).identity!())
  const body = { tenant: SECRET, max_tokens: 5, reasoning_effort: 'low' }
  expect(await stored(server({ extraBody: body }))).not.toContain(SECRET)
  for (const change of [{ tenant: 'another-tenant' }, { max_tokens: 6 }, { reasoning_effort: 'high' }])
    expect(compareProvenance(await madeBy(body), await madeBy({ ...body, ...change })).changed).toHaveLength(1)
})

test("the first release's recording of a server opens, and says what it holds and what it cannot see", async () => {
  const path = join(scratch(), 'server.jsonl')
  cpSync(join(import.meta.dirname, 'recorded', 'data', 'first-release', 'server.jsonl'), path)
  const open = (changes: object) => {
    const extraBody = { api_key: 'not-a-real-key', reasoning_effort: 'low', user: 'team one', top_k: 5, ...changes }
    return opened(recorded(answering(server({ extraBody })), path, { mode: 'replay' }))
  }
  for (const changes of [{}, { api_key: undefined }]) {
    const { classify, unverified } = await open(changes)
    expect(await classify(input)).toEqual([0.75, 0.25])
    expect(unverified).toEqual([
      expect.stringContaining('a secret of extraBody'),
      expect.stringContaining('a change in the model behind the server cannot be seen'),
    ])
  }
  const { message } = await open({ top_k: 6 }).catch((error) => error)
  expect([message.includes('is stale: extraBody was'), message.includes('not-a-real')]).toEqual([true, false])
})

test("the files beside an ONNX model count, and those that the first release's record lacks are noted", async () => {
  const files = { 'model.onnx': 'graph', 'model.onnx_data': 'weights', 'config.json': '{}', 'tokenizer.json': '[]' }
  const folder = scratch({ ...files, 'preprocessor_config.json': '{}' })
  const now = async () => provenanceOf(await onnx({ model: join(folder, 'model.onnx') }).identity!())
  const today = await now()
  const first = {
    runtime: today.runtime,
    files: Object.entries(files).map(([name, contents]) => ({ name, sha256: hash('sha256', contents) })),
    settings: {},
  }
  expect(compareProvenance(first, today)).toEqual({
    changed: [],
    unverified: [expect.stringContaining('did not hash preprocessor_config.json')],
  })

  rmSync(join(folder, 'preprocessor_config.json'))
  expect(compareProvenance(today, await now()).changed).toEqual([expect.stringMatching(/was preprocessor.* now none/)])
  for (const name of ['model.onnx', 'model.onnx_data']) rmSync(join(folder, name))
  expect(compareProvenance(today, await now())).toMatchObject({ changed: [], unverified: { length: 3 } })
  expect(compareProvenance(first, await now())).toMatchObject({ changed: [], unverified: { length: 2 } })
  writeFileSync(join(folder, 'tokenizer.json'), '[1]')
  expect(compareProvenance(first, await now()).changed).toEqual([expect.stringContaining('was tokenizer.json')])
})

test.for([
  ['model.onnx', 'words'],
  ['model.onnx', 'words/tokenizer.json'],
  ['hf:owner/repo/model.onnx', 'words'],
])('with %s, the files beside the tokenizer %s count', async ([model, tokenizer]) => {
  const folder = scratch({ 'model.onnx': 'graph', 'words/tokenizer.json': '[]', 'words/tokenizer_config.json': '{}' })
  const options = { model: model.startsWith('hf:') ? model : join(folder, model), tokenizer: join(folder, tokenizer) }
  const now = async () => provenanceOf(await onnx(options).identity!())
  for (const name of ['tokenizer_config.json', 'chat_template.jinja']) {
    const before = await now()
    writeFileSync(join(folder, 'words', name), '{ "model_max_length": 8 }')
    expect(compareProvenance(before, await now()).changed).toEqual([expect.stringContaining(`is now ${name}`)])
  }
})
