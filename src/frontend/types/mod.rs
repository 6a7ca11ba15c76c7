//! C's types as gcc has them on 32-bit ARM. SysY's are a subset. An enum is simply the integer type that holds it.

mod arithmetic;
mod compatible;
mod record;
mod spelling;

use std::rc::Rc;

pub use arithmetic::Arithmetic;
pub use record::{BitField, Field, Layout, Member, Packing, Record, Records};

use super::program::VariableId;

pub const POINTER_BYTES: u64 = 4;

#[derive(Clone)]
pub struct CType {
    pub form: Form,
    /// An array has those of its elements.
    pub qualifiers: Qualifiers,
    /// The alignment that a `typedef` with the attribute `aligned` puts in place of the natural one.
    pub stated_align: Option<u32>,
}

#[derive(Clone)]
pub enum Form {
    Void,
    Arithmetic(Arithmetic),
    Pointer(Rc<CType>),
    Array(Rc<CType>, Length),
    Function(Rc<FunctionType>),
    /// A struct or a union.
    Record(Rc<Record>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// As in `int a[] = {1, 2}`, until the initialiser has been counted.
    Unknown,
    Fixed(u32),
    /// Computed at run time, and kept in this hidden variable.
    Variable(VariableId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
    }
}

#[derive(Clone)]
pub struct FunctionType {
    pub result: CType,
    pub parameters: Vec<CType>,
    pub variadic: bool,
    /// Without one, as in `int f();`, calls are not checked. An old-style definition still has its `parameters`.
    pub has_prototype: bool,
}

impl From<Form> for CType {
    fn from(form: Form) -> CType {
        CType::new(form)
    }
}

impl From<Arithmetic> for CType {
    fn from(ty: Arithmetic) -> CType {
        CType::new(Form::Arithmetic(ty))
    }
}

impl CType {
    pub const VOID: CType = CType::new(Form::Void);
    pub const INT: CType = CType::new(Form::Arithmetic(Arithmetic::Int));

    const fn new(form: Form) -> CType {
        CType { form, qualifiers: Qualifiers::empty(), stated_align: None }
    }

    pub fn pointer(self) -> CType {
        Form::Pointer(Rc::new(self)).into()
    }

    pub fn array(self, length: Length) -> CType {
        CType { qualifiers: self.qualifiers, ..Form::Array(Rc::new(self), length).into() }
    }

    pub fn qualified(mut self, qualifiers: Qualifiers) -> CType {
        if let Form::Array(element, _) = &mut self.form
            && !qualifiers.is_empty()
        {
            *element = Rc::new(CType::clone(element).qualified(qualifiers));
        }
        self.qualifiers |= qualifiers;
        self
    }

    pub fn unqualified(&self) -> CType {
        match &self.form {
            Form::Array(element, length) => element.unqualified().array(*length),
            form => form.clone().into(),
        }
    }

    pub fn is_const(&self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    pub fn is_volatile(&self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE)
    }

    pub fn is_void(&self) -> bool {
        matches!(self.form, Form::Void)
    }

    pub fn is_integer(&self) -> bool {
        self.arithmetic().is_some_and(Arithmetic::is_integer)
    }

    pub fn is_pointer(&self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.form, Form::Arithmetic(_) | Form::Pointer(_))
    }

    pub fn is_array(&self) -> bool {
        self.element().is_some()
    }

    pub fn arithmetic(&self) -> Option<Arithmetic> {
        if let Form::Arithmetic(ty) = self.form { Some(ty) } else { None }
    }

    pub fn pointee(&self) -> Option<&CType> {
        if let Form::Pointer(pointee) = &self.form { Some(pointee) } else { None }
    }

    pub fn element(&self) -> Option<&CType> {
        if let Form::Array(element, _) = &self.form { Some(element) } else { None }
    }

    pub fn length(&self) -> Option<Length> {
        if let Form::Array(_, length) = self.form { Some(length) } else { None }
    }

    pub fn function(&self) -> Option<&Rc<FunctionType>> {
        if let Form::Function(function) = &self.form { Some(function) } else { None }
    }

    pub fn record(&self) -> Option<&Rc<Record>> {
        if let Form::Record(record) = &self.form { Some(record) } else { None }
    }

    /// The members of a complete struct or union.
    pub fn layout(&self) -> Option<Rc<Layout>> {
        self.record()?.layout()
    }

    /// This type, the one that it is a pointer to, an array of or a function giving, and so on inwards.
    pub fn derivation(&self) -> impl Iterator<Item = &CType> {
        std::iter::successors(Some(self), |ty| ty.pointee().or(ty.element()).or(ty.function().map(|it| &it.result)))
    }

    /// The type of the value that an object or function of this type stands for.
    pub fn decayed(&self) -> CType {
        match &self.form {
            Form::Array(element, _) => Form::Pointer(element.clone()).into(),
            Form::Function(_) => self.clone().pointer(),
            _ => self.unqualified(),
        }
    }

    /// The default argument promotions, for an argument whose parameter's type is not known.
    pub fn promoted_argument(&self) -> CType {
        match self.arithmetic() {
            Some(Arithmetic::Float) => Arithmetic::Double.into(),
            Some(ty) => ty.promoted().into(),
            None => self.clone(),
        }
    }

    /// Whether it is the type of an object whose size is known, if only at run time.
    pub fn is_complete(&self) -> bool {
        match &self.form {
            Form::Void | Form::Function(_) | Form::Array(_, Length::Unknown) => false,
            Form::Record(record) => record.layout().is_some(),
            _ => true,
        }
    }

    pub fn has_variable_size(&self) -> bool {
        matches!(self.length(), Some(Length::Variable(_))) || self.element().is_some_and(CType::has_variable_size)
    }

    /// Also true of a pointer to a variable-length array.
    pub fn is_variably_modified(&self) -> bool {
        self.derivation().any(|ty| matches!(ty.length(), Some(Length::Variable(_))))
    }

    /// The largest part of a variable-length array whose size is a constant. Any other type is its own.
    pub fn fixed_part(&self) -> &CType {
        self.element().filter(|_| self.has_variable_size()).map_or(self, CType::fixed_part)
    }

    /// As in GNU C, `void` and a function count as one byte. What has no constant size counts as none.
    pub fn bytes(&self) -> u64 {
        match &self.form {
            Form::Void | Form::Function(_) => 1,
            Form::Arithmetic(ty) => u64::from(ty.bits() / 8),
            Form::Pointer(_) => POINTER_BYTES,
            Form::Array(element, Length::Fixed(length)) => element.bytes().saturating_mul(u64::from(*length)),
            Form::Array(..) => 0,
            Form::Record(record) => record.layout().map_or(0, |layout| layout.bytes),
        }
    }

    pub fn align(&self) -> u64 {
        match (&self.form, self.stated_align) {
            (_, Some(stated)) => stated.into(),
            (Form::Array(element, _), _) => element.align(),
            (Form::Record(record), _) => record.layout().map_or(1, |layout| layout.align),
            _ => self.bytes(),
        }
    }
}
