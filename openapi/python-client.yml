literal_enums: true
