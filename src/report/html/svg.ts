import * as Plot from '@observablehq/plot'
import { parseHTML } from 'linkedom'
import { printable } from '../../base/text.ts'
import type { PlotLine } from '../../base/view.ts'
import { Html, markup } from './markup.ts'

const SYMBOLS = { circle: '●', square: '■', triangle: '▲', diamond: '◆', star: '★' }

export const PLOT_WIDTH = 340

const { document } = parseHTML('<!doctype html><html><body></body></html>')

/** One plot as SVG. Its colours are the page's variables, so that it follows light and dark. */
export function svgFigure(caption: string, options: Plot.PlotOptions, wide = false): Html {
  const svg = Plot.plot({
    document,
    width: PLOT_WIDTH,
    height: 250,
    marginLeft: 44,
    marginRight: 14,
    marginTop: 26,
    marginBottom: 38,
    style: { fontSize: '11px' },
    ...options,
  })
  // The page's own style sheet serves every plot.
  svg.querySelector('style')?.remove()
  svg.setAttribute('role', 'img')
  svg.setAttribute('aria-label', caption)
  // A hundredth of a pixel is enough, and a third of the size.
  for (const element of svg.querySelectorAll('circle, path')) {
    for (const name of ['cx', 'cy', 'd']) {
      const value = element.getAttribute(name)
      if (value) element.setAttribute(name, value.replace(/(\.\d\d)\d+/g, '$1'))
    }
  }
  return markup`<figure class="${wide && 'wide'}"><figcaption>${caption}</figcaption>${new Html(svg.outerHTML)}</figure>`
}

/** A line across the plot, with its name. */
export function drawLine(line: PlotLine, below = false): Plot.Markish[] {
  const { value, label } = line
  const colour = colourOfLine(line)
  return [
    ruleOf(line),
    Plot.text([value], {
      y: (y: number) => y,
      text: () => printable(label),
      frameAnchor: 'right',
      dy: below ? 9 : -8,
      fill: colour,
      stroke: 'var(--card)',
    }),
  ]
}

/** The same with its name above the frame, where neither the dots nor another line can cover it. */
export function drawKeyedLine(line: PlotLine): Plot.Markish[] {
  const text = `${line.figure ? '──' : '- -'} ${printable(line.label)}`
  const place = line.figure ? ({ frameAnchor: 'top-left', dx: -36 } as const) : ({ frameAnchor: 'top-right' } as const)
  return [ruleOf(line), Plot.text([text], { ...place, dy: -20, fill: colourOfLine(line) })]
}

const colourOfLine = ({ figure, quiet }: PlotLine): string => `var(--${figure ?? (quiet ? 'quiet' : 'text')})`

const ruleOf = (line: PlotLine): Plot.Markish =>
  Plot.ruleY([line.value], { stroke: colourOfLine(line), ...(!line.figure && { strokeDasharray: '4 3' }) })

export function colourOf(series: number): string {
  return `var(--series-${series % 5})`
}

/** The shapes run one ahead in each round of the colours, so that a sixth series does not look like the first. */
export function symbolOf(series: number): keyof typeof SYMBOLS {
  return Object.keys(SYMBOLS)[(series + Math.floor(series / 5)) % 5] as keyof typeof SYMBOLS
}

export function legend(title: string, names: string[]): Html {
  const keys = names.map(
    (name, series) =>
      markup`<span><span style="color: ${colourOf(series)}">${SYMBOLS[symbolOf(series)]}</span> ${name}</span>`,
  )
  return markup`<h4>${title}</h4><div class="legend">${keys}</div>`
}
