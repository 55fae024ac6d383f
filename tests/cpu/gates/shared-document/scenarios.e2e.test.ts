import fc from 'fast-check'
import sharp from 'sharp'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { llamaCpp, probeModel, runSharedDocument } from '../../../../src/core.ts'
import { DoesNotFitError } from '../../../../src/base/errors.ts'
import { changeMiddle } from '../../../../src/gates/shared-document/second-document.ts'
import { check, failures } from '../../../support/backends.ts'
import { countWords, scenario, scripted } from './scripted.ts'

const probe = await probeModel()

function recording(abilities = {}) {
  const requests = []
  return { requests, backend: scripted({ change: (_, request) => requests.push(request), ...abilities }) }
}

function onGpu() {
  vi.stubEnv('GPU_TEST', '1')
  vi.stubEnv('GPU_DEVICE', 'cpu')
  onTestFinished(() => void vi.unstubAllEnvs())
}

test('a backend alone is a whole gate, and the result says what it left out', async () => {
  const result = await runSharedDocument({ backend: llamaCpp({ model: probe.gguf, threads: 1 }) })
  expect(failures(result)).toEqual([])
  expect(result.pass).toBe(true)
  expect(result.scenarios.map(({ name, document_prefills }) => [name, document_prefills])).toEqual([
    ['support message', 1],
    ['mixed request', 1],
  ])
  expect(result.skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('only with gpu: true'),
    expect.stringContaining('it has an image'),
    expect.stringContaining('only with gpu: true'),
  ])
  expect(result.checks.some(({ requested }) => requested)).toBe(false)
})

describe('the long document', () => {
  test('has facts at both ends, which the probe finds', async () => {
    const backend = llamaCpp({ model: probe.gguf, threads: 1 })
    const result = await runSharedDocument({ backend, scenarios: ['probe-long'], longDocumentTokens: 2500 })
    expect(result.checks.map(({ name, status }) => [name.split(': ')[1], status])).toEqual([
      ['the document has its full token count', 'passed'],
      ['shared and sequential answers agree', 'passed'],
      ['the document is evaluated at most once', 'passed'],
      ['the branches are batched', 'passed'],
      ['a warm cache writes what a cold one does', 'passed'],
    ])
    expect(result.scenarios[0].answers).toMatchObject({
      start: { noul: expect.closeTo(1) },
      end: { choice: 'billing' },
    })
  })

  test.for([
    ['its tokenizer', { tokenize: (text) => Array(countWords(text)).fill(0) }, 32_016],
    ['its replies', {}, 32_300],
  ])('reaches 32,000 tokens by %s', async ([, abilities, most]) => {
    onGpu()
    const result = await runSharedDocument({ backend: scripted(abilities), scenarios: ['long'], gpu: true })
    expect(result.pass).toBe(true)
    expect(result.scenarios[0].document_tokens).toBeGreaterThanOrEqual(32_000)
    expect(result.scenarios[0].document_tokens).toBeLessThanOrEqual(most)
  })

  test('fails a backend that cuts it', async () => {
    onGpu()
    const backend = scripted({ change: (reply) => (reply.documentTokens = Math.min(reply.documentTokens, 8192)) })
    const result = await runSharedDocument({ backend, scenarios: ['long'], gpu: true })
    expect(check(result, 'token count')).toMatchObject({ status: 'failed', message: expect.stringContaining('8,192') })
  })

  test('is not sent to a smaller context', async () => {
    onGpu()
    const { backend, requests } = recording({ contextSize: 8192 })
    const result = await runSharedDocument({ backend, scenarios: ['long'], gpu: true })
    expect(requests).toEqual([])
    expect(result.pass).toBe(false)
    expect(check(result, 'agree')).toMatchObject({
      status: 'not-run',
      requested: true,
      message: expect.stringContaining('32,000 tokens, and the context holds 8,192'),
    })
  })
})

test('a scenario that does not fit is not run, unless only the shared mode refuses it', async () => {
  const refusing = (modes) =>
    scripted({
      change(_, { mode }) {
        if (modes.includes(mode)) throw new DoesNotFitError('too long')
      },
    })
  const agreement = async (backend) => check(await runSharedDocument({ backend, scenarios: [scenario] }), 'agree')
  expect((await agreement(refusing(['shared', 'sequential']))).status).toBe('not-run')
  expect(await agreement(refusing(['shared']))).toMatchObject({
    status: 'failed',
    message: 'only the shared mode refuses the document: too long',
  })
})

describe('images', () => {
  const images = ['data:image/png;base64,AAAA', 'photo.jpg', Uint8Array.of(1, 2)]

  test.for([{ state: 'A caption of a photo.', images }, { state: { text: 'A caption of a photo.', images } }])(
    'reach the backend beside the text in every request: %#',
    async (document) => {
      const { backend, requests } = recording({ vision: true })
      expect((await runSharedDocument({ backend, scenarios: [{ ...scenario, ...document }] })).pass).toBe(true)
      expect(requests[0].state).toBe('A caption of a photo.')
      for (const request of requests) expect(request).toMatchObject({ state: expect.any(String), images })
    },
  )

  test('are never dropped for a backend without vision', async () => {
    const { backend, requests } = recording()
    const result = await runSharedDocument({ backend, scenarios: [{ ...scenario, images }] })
    expect(requests).toEqual([])
    expect(result.pass).toBe(false)
    expect(result.checks.every(({ status, requested }) => status === 'not-run' && requested)).toBe(true)
  })

  test('the built-in one is a red square, alone and with long text', async () => {
    onGpu()
    const { backend, requests } = recording({ vision: true })
    const result = await runSharedDocument({ backend, scenarios: ['image', 'long-image'], gpu: true })
    expect(result.scenarios[1].document_tokens).toBeGreaterThanOrEqual(31_500)
    expect(requests.at(-1).images).toEqual(requests[0].images)
    const png = Buffer.from(requests[0].images[0].replace('data:image/png;base64,', ''), 'base64')
    const { data, info } = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true })
    expect([info.width, info.height, ...data.subarray(-3)]).toEqual([224, 224, 255, 0, 0])
  })

  test('a cache that goes by the text alone is stale', async () => {
    let first
    const seen = ({ mode, images: [image] }) => (mode === 'shared' ? (first ??= image) : image)
    const backend = scripted({ vision: true, first: (request) => (seen(request) === first ? 0.9 : 0.1) })
    const result = await runSharedDocument({ backend, scenarios: ['image'] })
    expect(failures(result).map(({ name }) => name)).toEqual(['red image: a second document gets its own answers'])
  })
})

describe('the second document', () => {
  test('keeps the first and last third of a text, and its length', () => {
    const property = fc.property(fc.stringMatching(/^[a-z]{1,12}( [a-zA-Z0-9]{1,14}){8,30}$/), (text) => {
      const changed = changeMiddle(text) as string
      const third = Math.floor(text.length / 3)
      expect(changed).not.toBe(text)
      expect([changed.length, changed.slice(0, third), changed.slice(-third)]).toEqual([
        text.length,
        text.slice(0, third),
        text.slice(-third),
      ])
    })
    fc.assert(property, { seed: 1 })
  })

  test('keeps the keys and types of a JSON state', () => {
    const state = { first: 'the first one', middle: [true, 42.5, 'word', null], last: 'the last part' }
    expect(changeMiddle(state)).toEqual({ ...state, middle: [false, 52.5, 'calm', null] })
  })

  test('changes text without spaces, and nothing where there are no words', () => {
    expect(changeMiddle('请退款给我因为我被收了两次')).toMatch(/^请退款给我[a-z]+被收了两次$/)
    expect(changeMiddle('... --- ...')).toBeUndefined()
  })
})
