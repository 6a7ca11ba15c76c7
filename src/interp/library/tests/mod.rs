mod calls;
mod headers;
mod peers;
mod runtime;
