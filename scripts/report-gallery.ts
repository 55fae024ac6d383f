// Writes the report of every gate, task and matcher, red and green, with screenshots of it wide and narrow.
// The red run is compared with the green one.
// Usage: tsx scripts/report-gallery.ts FOLDER [CHROMIUM]
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { againstBase } from '../src/report/compare/index.ts'
import type { GateFacts } from '../src/report/report.ts'
import { terminalSummary } from '../src/report/terminal.ts'
import { writeReport } from '../src/report/write.ts'
import { everyTask } from '../tests/cpu/report/every-task.ts'
import { reportOf } from '../tests/cpu/report/support.ts'

const [out, executablePath] = process.argv.slice(2)
if (!out) throw new Error('Name the folder for the reports.')
const WIDTHS = { wide: 1160, narrow: 380 }

const runs: Record<string, GateFacts[]> = {
  green: await everyTask(false, resolve(out, 'cases')),
  red: await everyTask(true, resolve(out, 'cases')),
}
const browser = await chromium.launch({ executablePath })
const page = await browser.newPage()
for (const colour of Object.keys(runs)) {
  const folder = resolve(out, colour)
  const report = reportOf(runs[colour]!)
  if (colour === 'red') report.comparison = await againstBase(resolve(out, 'green'), report, folder)
  console.log(await writeReport(report, folder))
  writeFileSync(join(folder, 'terminal.txt'), `${terminalSummary(report).join('\n')}\n`)

  await page.goto(pathToFileURL(join(folder, 'index.html')).href)
  const cards = page.locator('details.card:not(.failure)')
  await cards.evaluateAll((all: HTMLDetailsElement[]) => all.forEach((one) => (one.open = true)))
  for (const [size, width] of Object.entries(WIDTHS)) {
    await page.setViewportSize({ width, height: 800 })
    const height = await cards.first().evaluate((card) => card.getBoundingClientRect().top + scrollY)
    await page.screenshot({ path: join(folder, size, 'top.png'), fullPage: true, clip: { x: 0, y: 0, width, height } })
    for (const card of await cards.all())
      await card.screenshot({ path: join(folder, size, `${await card.locator('h3').textContent()}.png`) })
  }
}
await browser.close()
