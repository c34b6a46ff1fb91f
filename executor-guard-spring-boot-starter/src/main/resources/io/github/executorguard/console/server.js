// Calls the endpoint. It is at the page's own address, whatever path, port or proxy leads there.
"use strict";

/** Long enough for a server in trouble, and short enough that old figures are soon marked. */
const TIMEOUT_MILLIS = 10_000;

class RequestFailure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const pathOf = (...segments) => segments.map((segment) => "/" + encodeURIComponent(segment)).join("");

async function request(path, { headers, ...options } = {}) {
  const response = await fetch(location.origin + location.pathname.replace(/\/$/, "") + path, {
    ...options,
    // With X-Requested-With, Spring Security answers 401 and does not open the browser's password box.
    headers: { Accept: "application/json", "X-Requested-With": "XMLHttpRequest", ...headers },
    cache: "no-store",
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  }).catch(() => {
    throw new RequestFailure("The application does not answer.");
  });
  if (response.type === "opaqueredirect" || response.status === 401) {
    throw new RequestFailure("Your login has expired.", 401);
  }
  if (response.status === 403) {
    throw new RequestFailure("Your login is not allowed to do this.", 403);
  }
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({}));
    throw new RequestFailure(error ?? `The application answered with status ${response.status}.`, response.status);
  }
  return response;
}

const read = async (path) => (await request(path)).json();

async function write(method, path, fields = {}) {
  // A login or a restart replaces the CSRF token, so each write takes it from a fresh copy of the page.
  const page = await (await request("", { headers: { Accept: "text/html" } })).text();
  const { csrfHeader, csrfToken } = new DOMParser().parseFromString(page, "text/html").body.dataset;
  const send = (token) =>
    request(path, {
      method,
      headers: { "Content-Type": "application/json", ...(csrfHeader && { [csrfHeader]: token }) },
      body: method === "POST" ? JSON.stringify(fields) : null,
    });
  const response = await send(csrfToken).catch((failure) => {
    // Spring Security's set-up for single-page applications takes only its cookie's unmasked token.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/);
    return failure.status === 403 && cookie ? send(cookie[1]) : Promise.reject(failure);
  });
  return response.json();
}
