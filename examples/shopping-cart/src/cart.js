export const subtotal = (items) => items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
