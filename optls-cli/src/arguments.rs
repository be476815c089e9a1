//! Parsers of the values that several commands take. They list the valid values in help, errors and completions.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustls_optls::Exchange;
use rustls_optls::nike::{Backend, Set};

pub fn set_parser() -> impl TypedValueParser<Value = Set> {
    PossibleValuesParser::new(Set::all().map(Set::name)).try_map(|name| name.parse::<Set>())
}

pub fn backend_parser() -> impl TypedValueParser<Value = Backend> {
    PossibleValuesParser::new(Backend::all().map(Backend::name))
        .try_map(|name| name.parse::<Backend>())
}

pub fn exchange_parser() -> impl TypedValueParser<Value = Exchange> {
    PossibleValuesParser::new(Exchange::ALL.iter().map(|exchange| exchange.name()))
        .try_map(|name| name.parse::<Exchange>())
}
