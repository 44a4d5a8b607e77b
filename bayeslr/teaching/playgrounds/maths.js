// The library's mathematics, for figures that compute in the page. A test holds it to bayeslr.

export const range = (n) => [...Array(n).keys()];
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const linspace = ([a, b], n) => range(n).map((i) => a + ((b - a) * i) / (n - 1));
export const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);
export const argmax = (values) => values.indexOf(Math.max(...values));

export function dot(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** The vector phi(x). */
export function features({ kind, centers, width, degree, bias }, x) {
  const shape = kind === "steps" ? (a) => 1 / (1 + Math.exp(-a)) : (a) => Math.exp((-a * a) / 2);
  const rest =
    kind === "powers"
      ? range(degree).map((j) => x ** (j + 1))
      : centers.map((centre) => shape((x - centre) / width));
  return bias ? [1, ...rest] : rest;
}

export const heights = (basis, w, xs) => xs.map((x) => dot(w, features(basis, x)));

/** An exact copy of a point says nothing about the noise. */
export const distinct = (points) => [...new Map(points.map((p) => [`${p.x} ${p.t}`, p])).values()];

/** Points seen through a basis, by the singular value decomposition of Phi. */
export class Data {
  constructor(basis, points) {
    const rows = points.map((p) => features(basis, p.x));
    const M = features(basis, 0).length;
    const columns = range(M).map((j) => rows.map((row) => row[j]));
    const V = range(M).map((j) => range(M).map((k) => +(j === k)));
    const rounding = 2e-28 * sum(columns.map((column) => dot(column, column)));
    // Jacobi's method: rotate pairs of columns until they are all perpendicular.
    for (let sweep = 0, turned = true; turned && sweep < 40; sweep++) {
      turned = false;
      for (let j = 1; j < M; j++) {
        for (let k = 0; k < j; k++) {
          const [p, q] = [columns[j], columns[k]];
          const [a, b, c] = [dot(p, p), dot(q, q), dot(p, q)];
          if (c * c <= 1e-28 * a * b || Math.min(a, b) <= rounding) continue;
          const angle = Math.atan((2 * c) / (a - b)) / 2;
          rotate(p, q, angle);
          rotate(V[j], V[k], angle);
          turned = true;
        }
      }
    }
    let left = points.map((p) => p.t);
    const total = dot(left, left);
    this.axes = columns.map((column, j) => {
      const s2 = dot(column, column) > rounding ? dot(column, column) : 0;
      const best = s2 && dot(column, left) / s2; // the least-squares weight along v
      left = left.map((t, n) => t - best * column[n]);
      return { v: V[j], s2, best };
    });
    this.axes.sort((a, b) => b.s2 - a.s2);
    this.seen = this.axes.filter((axis) => axis.s2);
    this.residual = dot(left, left) > 1e-24 * total ? dot(left, left) : 0;
    Object.assign(this, { basis, total, M, N: points.length });
  }

  /** Twice E(m_N) / beta, at the ratio r = alpha / beta. */
  misfit(r) {
    return this.residual + sum(this.seen.map(({ s2, best }) => (s2 * best ** 2) / (1 + s2 / r)));
  }

  occam(r) {
    return sum(this.seen.map(({ s2 }) => Math.log1p(s2 / r)));
  }

  /** PRML 3.86. */
  logEvidence(alpha, beta) {
    const r = alpha / beta;
    return (this.N * Math.log(beta / (2 * Math.PI)) - this.occam(r) - beta * this.misfit(r)) / 2;
  }

  /** The log evidence at the best beta for this ratio. */
  profile(r) {
    const beta = this.N / this.misfit(r);
    return this.logEvidence(r * beta, beta);
  }

  /** Values of ln(alpha / beta) that reach `margin` beyond everything of interest. */
  logRatios(margin, step) {
    const faint = this.residual / sum(this.seen.map((axis) => axis.best ** 2)) / this.N;
    const low = Math.log(Math.min(this.seen.at(-1).s2, faint || Infinity)) - margin;
    const high = Math.log(this.seen[0].s2) + margin;
    return range(Math.ceil((high - low) / step)).map((i) => low + i * step);
  }

  /** The posterior at the highest evidence, or null if the data cannot say where that is. */
  maximize() {
    if (this.N < 2 || !this.total || !this.seen.length) return null;
    const grid = this.logRatios(14, 0.2);
    const top = argmax(grid.map((u) => this.profile(Math.exp(u))));
    if (top === grid.length - 1) return this.posterior(Infinity, this.N / this.total);
    if (top === 0) {
      return this.posterior(this.seen.length / sum(this.seen.map((a) => a.best ** 2)), Infinity);
    }
    let [low, high] = [grid[top - 1], grid[top + 1]];
    while (high - low > 1e-7) {
      const third = (high - low) / 3;
      if (this.profile(Math.exp(low + third)) < this.profile(Math.exp(high - third))) low += third;
      else high -= third;
    }
    const beta = this.N / this.misfit(Math.exp(low));
    return this.posterior(Math.exp(low) * beta, beta);
  }

  posterior(alpha, beta) {
    return new Posterior(this, alpha, beta);
  }
}

function rotate(p, q, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let i = 0; i < p.length; i++) {
    const first = cos * p[i] + sin * q[i];
    q[i] = cos * q[i] - sin * p[i];
    p[i] = first;
  }
}

/** PRML 3.53 and 3.54, one eigen-direction at a time. */
class Posterior {
  constructor(data, alpha, beta) {
    Object.assign(this, { data, alpha, beta });
    this.factors = data.axes.map(({ s2 }) => s2 && s2 / (s2 + alpha / beta));
    this.variances = data.axes.map(({ s2 }) => 1 / (alpha + (s2 && beta * s2)));
    this.centres = data.axes.map(({ best }, i) => this.factors[i] * best);
    this.mean = this.combine(this.centres);
    this.gamma = sum(this.factors);
    const misses = data.axes.map(({ s2, best }, i) => s2 * (best - this.centres[i]) ** 2);
    this.error = data.residual + sum(misses); // |t - Phi m|^2
  }

  combine(along) {
    return range(this.data.M).map((j) => sum(this.data.axes.map(({ v }, i) => v[j] * along[i])));
  }

  /** Multiply a vector by a power of the covariance. */
  times(w, power = 1) {
    return this.combine(this.data.axes.map(({ v }, i) => dot(v, w) * this.variances[i] ** power));
  }

  /** The weights that a vector of standard normal numbers stands for. */
  sample(u) {
    return this.times(u.slice(0, this.data.M), 0.5).map((step, j) => this.mean[j] + step);
  }

  /** PRML 3.58 and 3.59. */
  predict(xs) {
    const rows = xs.map((x) => features(this.data.basis, x));
    const squares = rows.map((phi) => this.data.axes.map(({ v }) => dot(v, phi) ** 2));
    const modelStd = squares.map((along) => Math.sqrt(dot(along, this.variances)));
    const std = modelStd.map((sd) => Math.hypot(sd, this.beta ** -0.5));
    return { mean: rows.map((phi) => dot(phi, this.mean)), modelStd, std };
  }

  /** PRML 3.11, at the posterior mean. */
  get fit() {
    return (this.data.N * Math.log(this.beta / (2 * Math.PI)) - this.beta * this.error) / 2;
  }

  /** The next (alpha, beta), by MacKay's updates 3.92 and 3.95 or by EM. */
  step(method) {
    const { alpha, beta, gamma, error, mean } = this;
    const { N, M } = this.data;
    if (method === "mackay") return [gamma / dot(mean, mean), (N - gamma) / error];
    return [M / (dot(mean, mean) + (M - gamma) / alpha), N / (error + gamma / beta)];
  }
}
