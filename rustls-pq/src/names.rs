//! Writing and reading the names of algorithms.

/// Gives an enum with strum's `VariantArray` and `IntoStaticStr` its `ALL`, `name` and `FromStr`.
macro_rules! impl_named {
    ($type:ty, $kind:literal) => {
        impl $type {
            #[doc = concat!("Every ", $kind, " of this build.")]
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            /// The name in labels and on the command line, such as `mlkem768` or `mldsa44`.
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        /// Ignores case, hyphens and underscores, so `ML-KEM-768` is `mlkem768`.
        ///
        /// Any other name gives [`Error::UnknownName`](crate::Error::UnknownName), which lists the valid ones.
        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                let wanted = name.trim().replace(['-', '_'], "").to_ascii_lowercase();
                let names: Vec<_> = Self::ALL.iter().map(|known| known.name()).collect();
                match names.iter().position(|known| *known == wanted) {
                    Some(index) => Ok(Self::ALL[index]),
                    None => Err($crate::Error::UnknownName {
                        kind: $kind,
                        name: name.to_owned(),
                        valid: names.join(", "),
                    }),
                }
            }
        }
    };
}
pub(crate) use impl_named;
