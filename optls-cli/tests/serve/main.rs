//! `optls serve`, `optls connect` and `optls tunnel`, as processes on loopback.

mod access_log;
mod connect;
mod cuts;
mod forwarding;
mod health;
mod limits;
mod metrics;
mod mike;
mod policy;
mod proxy;
mod reload;
mod roots;
mod signals;
mod sockets;
mod stdio;
mod support;
mod watching;
