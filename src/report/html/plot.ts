// Only a page with a plot loads this file, since Plot and its DOM take a while to load.
import * as Plot from '@observablehq/plot'
import { parseHTML } from 'linkedom'
import { type Content, Html, markup } from './markup.ts'

const { document } = parseHTML('<!doctype html><html><body></body></html>')

/** One plot as SVG. Its colours are the page's variables, so that it follows light and dark. */
export function plot(caption: string, options: Plot.PlotOptions, { wide = false } = {}): Html {
  const svg = Plot.plot({
    document,
    className: 'plot',
    width: 340,
    height: 250,
    marginLeft: 44,
    marginRight: 14,
    marginTop: 26,
    marginBottom: 38,
    style: { fontSize: '11px' },
    ...options,
  })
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

export function plots(figures: Content): Html {
  return markup`<div class="plots">${figures}</div>`
}

/** A dashed line across the plot at a limit, with its name. */
export function limitLine(value: number, name: string): Plot.Markish[] {
  return [
    Plot.ruleY([value], { stroke: 'var(--bad)', strokeDasharray: '4 3' }),
    Plot.text([value], {
      y: (y: number) => y,
      text: () => name,
      frameAnchor: 'right',
      dy: -8,
      fill: 'var(--bad)',
      stroke: 'var(--card)',
    }),
  ]
}
