//! JSON that is stored in a text column and copied into answers as it is.

use excerpta_foundation::validation::Checked;
use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgTypeInfo, PgValueRef};
use sqlx::{Decode, Encode, Postgres, Type};

#[derive(Debug, Clone, Serialize)]
pub struct JsonText(Box<RawValue>);

impl JsonText {
    /// For JSON that the service wrote.
    pub fn new(well_formed: impl Into<String>) -> Self {
        Self(RawValue::from_string(well_formed.into()).expect("the service writes JSON"))
    }

    /// For a user's JSON. Serde does not keep an object that starts with its reserved key.
    pub fn checked(well_formed: impl Into<String>) -> Checked<Self> {
        RawValue::from_string(well_formed.into())
            .map(Self)
            .map_err(|error| format!("cannot be kept: {error}"))
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(value).expect("it has only string keys"))
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl Type<Postgres> for JsonText {
    fn type_info() -> PgTypeInfo {
        <str as Type<Postgres>>::type_info()
    }
}

impl Encode<'_, Postgres> for JsonText {
    fn encode_by_ref(&self, out: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        Encode::<Postgres>::encode(self.as_str(), out)
    }
}

impl Decode<'_, Postgres> for JsonText {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        Ok(Self(RawValue::from_string(value.as_str()?.into())?))
    }
}
