import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { compareProbability } from '../../../src/core.ts'
import { htmlPage } from '../../../src/report/html/page.ts'
import { markdownSummary } from '../../../src/report/markdown.ts'
import { terminalSummary } from '../../../src/report/terminal.ts'
import { agreement, everyGate, MARKUP, matcherGate } from './every-gate.ts'
import { PASSED, reportOf, resultOf, schemaErrors, suite } from './support.ts'

const report = reportOf(await everyGate(MARKUP), { release: true, errors: [MARKUP], notices: [MARKUP] })

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .concat(chromium.executablePath())
  .find((path) => existsSync(path))

test('the page in Chromium: light, dark and on a phone', async ({ skip }) => {
  skip(!executablePath, 'there is no Chromium on PATH')
  const browser = await chromium.launch({ executablePath })
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const complaints: string[] = []
  page.on('console', (message) => complaints.push(message.text()))
  page.on('request', (request) => complaints.push(request.url()))
  await page.setContent(await htmlPage(report))

  expect(await page.locator('h1, h2').allTextContents()).toEqual([
    'Release blocked',
    'Gates',
    'Did not run',
    'Weak gates',
    'Notes',
    'Failures',
    'Each gate in full',
  ])
  expect(await page.locator('.rows tbody tr').count()).toBe(report.gates.length)
  expect(await page.locator('.failure pre').first().isVisible()).toBe(false)
  const captions = await page.locator('figure:has(svg :is(circle, rect, path)) figcaption').allTextContents()
  expect(captions).toEqual(
    expect.arrayContaining([
      'Probability, reference against candidate, ±0.02',
      "Each case's error",
      'Probability, sequential against shared, ±0.03',
      'Compressing',
      'Decompressing',
      'dense_full_kv',
      'Recall',
      'Time to the whole answer',
    ]),
  )
  expect(await page.locator('figure').first().locator('circle').count()).toBe(40)
  expect(
    await page.locator('img').evaluateAll((images: HTMLImageElement[]) => images.map((one) => one.naturalWidth)),
  ).toEqual([96])

  const text = await page.locator('main').textContent()
  expect(text).toContain('</svg></pre><img id=planted src=x>&lt;')
  expect(text).not.toMatch(/could not be drawn|undefined|\[object|NaN/)
  expect(['\u001b', '\u202e'].filter((one) => text!.includes(one))).toEqual([])
  expect(await page.locator('#planted, script').count()).toBe(0)
  expect(complaints).toEqual([])

  const backgrounds: number[] = []
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme })
    const { background, leastContrast } = await page.evaluate(measureColours)
    expect(leastContrast).toBeGreaterThanOrEqual(4.5)
    backgrounds.push(background)
  }
  expect(backgrounds[0]).toBeGreaterThan(0.8)
  expect(backgrounds[1]).toBeLessThan(0.05)

  await page.setViewportSize({ width: 360, height: 700 })
  await page.locator('details').evaluateAll((all: HTMLDetailsElement[]) => all.forEach((one) => (one.open = true)))
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
})

/** Runs in the page. Luminance and contrast are as WCAG defines them. */
function measureColours() {
  const luminance = (colour: string) => {
    const [red, green, blue] = colour.match(/[\d.]+/g)!.map((value) => ((Number(value) / 255 + 0.055) / 1.055) ** 2.4)
    return 0.2126 * red! + 0.7152 * green! + 0.0722 * blue!
  }
  const behind = (element: Element): number => {
    const colour = getComputedStyle(element).backgroundColor
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement!) : luminance(colour)
  }
  const contrasts = Array.from(
    document.querySelectorAll('h1, h2, p, a, pre, th, td, dt, .pill, .judged div'),
    (element) => {
      const both = [luminance(getComputedStyle(element).color), behind(element)]
      return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05)
    },
  )
  return { background: behind(document.body), leastContrast: Math.min(...contrasts) }
}

test('text stays text in Markdown and in the terminal', async () => {
  expect(schemaErrors(report)).toEqual([])
  const markdown = await markdownSummary(report)
  const outsideCode = markdown.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '')
  expect(markdown).toContain('<img id=planted src=x>')
  expect(markdown).toMatch(/### Figures[^]*By suite[^]*Worst questions[^]*entropy bound[^]*Needles found/)
  expect(outsideCode.replace(/<\/?(details|summary)>/g, '')).not.toMatch(/[<`]|planted src/)
  for (const table of markdown.match(/(^\|.*\n)+/gm)!)
    expect(
      new Set(
        table
          .trimEnd()
          .split('\n')
          .map((row) => row.split(/(?<!\\)\|/).length),
      ).size,
    ).toBe(1)

  const lines = terminalSummary(report)
  expect(lines.join('\n')).toContain('\\u001b[31m\\u202e')
  expect(lines.filter((line) => /[\p{Cc}\u202e]/u.test(line))).toEqual([])
  expect(lines[0]).toBe('Model gates  Release blocked (5 failed, 2 passed, 1 skipped; 0 of 1 planted faults caught)')
  expect(lines).toContainEqual(expect.stringMatching(/^ {2}! weak +weak: it would let through/))
})

test('100,000 cases stay under 5 MB, in one gate or spread over many, with the worst in view', async () => {
  const large = await agreement(100_000)
  const one = await htmlPage(reportOf([suite('large', large)]))
  expect(Buffer.byteLength(one)).toBeLessThan(5e6)
  expect(one).toContain(`${large.probability!.compared && large.probability!.worst[0]!.id} `)

  const rows = (drift: number) => Array.from({ length: 1000 }, (_, index) => [index / 2000 + drift])
  const many = [
    ...Array.from({ length: 100 }, (_, index) =>
      matcherGate(`plotted ${index}`, compareProbability(rows(0.1), rows(0))),
    ),
    ...Array.from({ length: 10_000 }, (_, index) => suite(`small ${index}`)),
  ]
  const crowded = reportOf(many)
  const page = await htmlPage(crowded)
  expect(Buffer.byteLength(page)).toBeLessThan(5e6)
  expect(page.match(/<h3>plotted/g)).toHaveLength(100)
  const markdown = await markdownSummary(crowded)
  expect(markdown.length).toBeLessThan(60_000)
  expect(markdown).toMatch(/Left out for length: 10,0\d\d gates[^]*Left out for length: \d+ failed gates/)
  expect(terminalSummary(crowded).length).toBeLessThan(50)
})

test('a result that cannot be drawn costs only its figures', async () => {
  const page = await htmlPage(reportOf([suite('odd', resultOf([PASSED], { gate: 'recall' }))]))
  expect(page).toContain('Its figures could not be drawn')
  expect(page).toContain('Checks: 1 passed')
})
